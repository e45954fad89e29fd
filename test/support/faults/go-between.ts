// Stands between a real adapter and its real runtime, so that a test can make the runtime misbehave.
import { createServer, type Server, type Socket } from "node:net";
import { join, resolve } from "node:path";
import { Runtimes } from "../../../src/agents/runtimes.ts";
import type { Profile } from "../agents/index.ts";
import type { Setup } from "../rig.ts";
import { dialects, type Dialect } from "./dialects.ts";
import { decoder, encode, lines } from "./framing.ts";

const SCRIPT = resolve(import.meta.dirname, "../../fixtures/go-between.mjs");

/** Each member gives what goes on in place of what came. Without it, all goes on unchanged. */
export interface Fault {
  args?(args: string[]): string[];
  fromHost?(message: any, relay: Relay): object[];
  fromRuntime?(message: any, relay: Relay): object[];
}

/** For all the processes of one agent. */
export class GoBetween {
  readonly dialect: Dialect;
  fault: Fault = {};
  /** What has come from either side, before any fault. */
  readonly journal: { from: "host" | "runtime"; message: any; relay: Relay }[] = [];
  readonly #server: Server;

  /** Makes itself the agent's command in the settings. */
  constructor({ sandbox, settings, env }: Setup, agent: Profile) {
    this.dialect = dialects[agent.id]!;
    const socketPath = join(sandbox.root, `${agent.id}.sock`);
    const args = [SCRIPT, socketPath, ...this.dialect.program(new Runtimes(env.HOSTLER_RUNTIMES!))];
    Object.assign(settings.agents[agent.id]!, { command: process.execPath, args });
    this.#server = createServer((socket) => new Relay(this, socket)).listen(socketPath);
  }

  /** What the runtime sent of the reply that holds `words`, short of the end of its turn, and from where. */
  replyWith(words: string): { events: object[]; conversation: string; relay: Relay } {
    const { conversationOf, isTurnEnd } = this.dialect;
    const entries = this.journal.filter(
      ({ from, message }) => from === "runtime" && !isTurnEnd(message) && JSON.stringify(message).includes(words),
    );
    const events = entries.map(({ message }) => message);
    return { events, conversation: events.map(conversationOf).find(Boolean)!, relay: entries[0]!.relay };
  }

  get resumeCount(): number {
    return this.journal.filter(({ message, relay }) => this.dialect.isResume(message, relay.args)).length;
  }

  pass(from: "host" | "runtime", message: object, relay: Relay): object[] {
    this.journal.push({ from, message, relay });
    const tamper = from === "host" ? this.fault.fromHost : this.fault.fromRuntime;
    return tamper?.(message, relay) ?? [message];
  }

  close(): void {
    this.#server.close();
  }
}

/** One process. */
export class Relay {
  pid!: number;
  args!: string[];
  readonly #socket: Socket;
  readonly #dialect: Dialect;
  #isHung = false;

  constructor(owner: GoBetween, socket: Socket) {
    this.#socket = socket;
    this.#dialect = owner.dialect;
    const { framing } = owner.dialect;
    const reports: Record<string, (value: any) => void> = {
      started: ({ pid, args }) => {
        Object.assign(this, { pid, args });
        this.#order("start", owner.fault.args?.(args) ?? args);
      },
      fromHost: decoder(framing, (message) => this.toRuntime(...owner.pass("host", message, this))),
      fromRuntime: decoder(framing, (message) => this.toHost(...owner.pass("runtime", message, this))),
      inputEnded: () => this.#order("endInput"),
      exited: (code) => this.#order("exit", code),
    };
    const onReport = decoder(lines, ([kind, value]) => reports[kind]!(value));
    socket.setEncoding("latin1").on("data", onReport);
    // The process may be killed at any moment.
    socket.on("error", () => {});
  }

  toRuntime(...messages: object[]): void {
    this.#order("toRuntime", this.#encode(messages));
  }

  /** They go in one write. */
  toHost(...messages: object[]): void {
    this.#order("toHost", this.#encode(messages));
  }

  crash(stderr: string, code: number): void {
    this.#order("complain", stderr);
    this.#order("exit", code);
  }

  /** From now on it passes nothing on, and only SIGKILL ends it. */
  hang(): void {
    this.#order("ignoreSigterm");
    this.#isHung = true;
  }

  #encode(messages: object[]): string {
    return messages.map((message) => encode(this.#dialect.framing, message)).join("");
  }

  #order(kind: string, value?: unknown): void {
    if (!this.#isHung && this.#socket.writable) this.#socket.write(encode(lines, [kind, value]), "latin1");
  }
}
