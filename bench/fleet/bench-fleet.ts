// Real hosts with the streaming agent, joined straight to a real server, each offering a clone of one project.
import { execFileSync } from "node:child_process";
import { setTimeout } from "node:timers/promises";
import type { Client } from "../../src/client/index.ts";
import { NatsServer } from "../../test/support/fleet/nats-server.ts";
import { Sandbox } from "../../test/support/host/sandbox.ts";
import { connectTo } from "../load/clients.ts";
import { HostProcess } from "../load/host-process.ts";

const DEADLINE_MS = 120_000;

export interface Member {
  name: string;
  host: HostProcess;
  client: Client;
  project: string;
}

export class BenchFleet {
  readonly server: NatsServer;
  readonly members: Member[] = [];
  readonly #sandboxes: Sandbox[] = [];

  private constructor(server: NatsServer) {
    this.server = server;
  }

  static async use<Result>(hosts: number, work: (fleet: BenchFleet) => Promise<Result>): Promise<Result> {
    const names = Array.from({ length: hosts }, (_, index) => `host-${index}`);
    const fleet = new BenchFleet(await NatsServer.start([...names, "ping", "pong"]));
    try {
      const origin = fleet.#sandbox().project();
      for (const name of names) await fleet.#add(name, origin);
      for (const { client } of fleet.members) {
        const reachable = async () => (await client.request("x-hostler/fleet"))!.machines.filter((m) => m.isReachable);
        await until("all hosts to meet", async () => (await reachable()).length === hosts);
      }
      const result = await work(fleet);
      const errors = fleet.members.flatMap(({ host }) => host.errors());
      if (errors.length > 0) throw new Error(`The hosts logged errors:\n${errors.slice(0, 5).join("\n")}`);
      return result;
    } finally {
      for (const { client } of fleet.members) client.close();
      await Promise.all(fleet.members.map(({ host }) => host.stop("SIGKILL")));
      await fleet.server.close();
      for (const sandbox of fleet.#sandboxes) sandbox.remove();
    }
  }

  #sandbox(): Sandbox {
    this.#sandboxes.push(new Sandbox());
    return this.#sandboxes.at(-1)!;
  }

  async #add(name: string, origin: string): Promise<void> {
    const sandbox = this.#sandbox();
    const project = sandbox.folder("project");
    execFileSync("git", ["clone", "--quiet", origin, project], { env: sandbox.env });
    const host = await HostProcess.start(sandbox);
    const client = await connectTo(host.address);
    this.members.push({ name, host, client, project });
    const terms = { url: this.server.url, name, credsFile: this.server.credsOf(name), offers: [project] };
    await client.request("x-hostler/joinFleet", { ...terms, level: "full" });
  }
}

export async function until(what: string, isDone: () => Promise<boolean>): Promise<void> {
  for (const startMs = performance.now(); !(await isDone()); await setTimeout(100)) {
    if (performance.now() - startMs > DEADLINE_MS) throw new Error(`Gave up waiting for ${what}.`);
  }
}
