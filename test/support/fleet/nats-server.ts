// A real nats-server on loopback, with the configuration that the docs give.
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { changeMachines, keyFileIn, writeServerFile } from "../../../src/fleet/server-config.ts";
import { findNats, NO_NATS } from "./nats-program.ts";

const ANY_PORT = -1;

export class NatsServer {
  readonly folder = mkdtempSync(join(tmpdir(), "hostler-nats-"));
  port = ANY_PORT;
  log = "";
  #process: ChildProcess | undefined;

  static async start(machines: string[]): Promise<NatsServer> {
    const server = new NatsServer();
    changeMachines(server.folder, { add: machines });
    writeServerFile(server.folder, { listen: "127.0.0.1:4222" });
    await server.restart();
    return server;
  }

  get url(): string {
    return `nats://127.0.0.1:${this.port}`;
  }

  get #store(): string {
    return join(this.folder, "store");
  }

  credsOf(machine: string): string {
    return keyFileIn(this.folder, machine);
  }

  /** Another test may have taken its port meanwhile, so keep that only for a client that is behind no relay. */
  async restart({ keepsPort = false } = {}): Promise<void> {
    const program = findNats();
    if (!program) throw new Error(NO_NATS);
    const args = ["--config", join(this.folder, "nats.conf"), `--port=${keepsPort ? this.port : ANY_PORT}`];
    const child = (this.#process = spawn(program, args, { env: {}, stdio: ["ignore", "ignore", "pipe"] }));
    await new Promise<void>((resolve, reject) => {
      child.on("close", () => reject(new Error(`nats-server ended:\n${this.log}`)));
      createInterface(child.stderr).on("line", (line) => {
        this.log += `${line}\n`;
        this.port = Number(/client connections on .+:(\d+)/.exec(line)?.[1] ?? this.port);
        if (line.includes("Server is ready")) resolve();
      });
    });
  }

  /** `kill -9`. With `amnesia` it also loses all that it had stored. */
  async kill({ amnesia = false } = {}): Promise<void> {
    const child = this.#process;
    this.#process = undefined;
    if (child?.kill("SIGKILL")) await once(child, "close");
    if (amnesia) rmSync(this.#store, { recursive: true, force: true });
  }

  async close(): Promise<void> {
    await this.kill();
    rmSync(this.folder, { recursive: true, force: true });
  }
}
