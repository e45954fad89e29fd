// Real hosts around a real NATS server, each with a clone of one project and a link that can be cut.
import { execFileSync } from "node:child_process";
import { vi } from "vitest";
import type { PermissionLevel } from "../../../src/client/index.ts";
import type { FleetStatus, FleetTerms } from "../../../src/protocol/requests/fleet.ts";
import { Sandbox, TestHost } from "../host/index.ts";
import { openRelay } from "../host/relay.ts";
import { NatsServer } from "./nats-server.ts";

export interface FleetOptions {
  machines?: string[];
  /** The highest that each offers. */
  level?: PermissionLevel;
  /** In place of a plain host. One that has no `close` has to end by itself. */
  start?: (name: string) => Promise<TestHost>;
}

export interface TestMachine {
  name: string;
  host: TestHost;
  project: string;
  link: Awaited<ReturnType<typeof openRelay>>;
  /** Joins again, with these terms in place of the usual. */
  join(terms?: Partial<FleetTerms>): Promise<FleetStatus>;
  status(): Promise<FleetStatus>;
  /** Waits until these are the machines that it can reach, and it knows their models. */
  sees(names: string[]): Promise<void>;
}

export class TestFleet {
  /** Each is also a member under its name, such as `fleet.a`. */
  readonly machines: TestMachine[] = [];
  readonly #origin = new Sandbox();
  server!: NatsServer;
  a!: TestMachine;
  b!: TestMachine;
  c!: TestMachine;

  static async start(options: FleetOptions = {}): Promise<TestFleet> {
    const { machines = ["a", "b", "c"] } = options;
    const fleet = new TestFleet();
    try {
      fleet.server = await NatsServer.start(machines);
      const origin = fleet.#origin.project();
      const added = await Promise.allSettled(machines.map((name) => fleet.#add(name, origin, options)));
      for (const result of added) if (result.status === "rejected") throw result.reason;
      fleet.machines.sort((a, b) => machines.indexOf(a.name) - machines.indexOf(b.name));
      for (const machine of fleet.machines) await machine.join();
      await fleet.connected();
    } catch (error) {
      await fleet.close();
      throw error;
    }
    return fleet;
  }

  async connected(): Promise<void> {
    for (const machine of this.machines) await machine.sees(this.machines.map(({ name }) => name));
  }

  async close(): Promise<void> {
    const closed = await Promise.allSettled(this.machines.map(({ host }) => host.close?.()));
    for (const { link } of this.machines) link.close();
    await this.server?.close();
    this.#origin.remove();
    for (const result of closed) if (result.status === "rejected") throw result.reason;
  }

  async #add(name: string, origin: string, { level = "full", start }: FleetOptions): Promise<void> {
    const host = await (start?.(name) ?? TestHost.start());
    const project = host.sandbox.folder("project");
    const link = await openRelay(() => this.server.url);
    const usual = {
      url: link.url.replace("ws:", "nats:"),
      name,
      credsFile: this.server.credsOf(name),
      offers: [project],
      level,
    };
    const machine: TestMachine = {
      name,
      host,
      project,
      link,
      join: (terms) => host.client.request("x-hostler/joinFleet", { ...usual, ...terms }),
      status: async () => (await host.client.request("x-hostler/fleet"))!,
      async sees(names) {
        const seen = async () => (await machine.status()).machines.filter(isKnown).map((each) => each.name);
        await vi.waitUntil(async () => (await seen()).sort().join() === names.join(), {
          timeout: 60_000,
          interval: 20,
        });
      },
    };
    this.machines.push(machine);
    Object.assign(this, { [name]: machine });
    execFileSync("git", ["clone", "--quiet", origin, project], { env: host.sandbox.env });
  }
}

const isKnown = ({ isReachable, agents }: FleetStatus["machines"][number]) =>
  isReachable && agents.some(({ models }) => models.length > 0);
