// A real host in a process of its own, whose one agent streams on request.
import { type ChildProcess, fork } from "node:child_process";
import { once } from "node:events";
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import type { Sandbox } from "../../test/support/host/sandbox.ts";

export const AGENT = "streaming";

/** What one turn does, in this order. */
export interface Work {
  /** Of host tools, each a name and an input. `<now>` in an input becomes the monotonic time in nanoseconds. */
  calls?: [string, object][];
  /** Says each call's `text`, and how many `ms` it took, as JSON. */
  tellsResults?: boolean;
  /** Until it is cancelled, says this often at what time the delta was due. */
  beatMs?: number;
  /** Tool calls of the agent's own. */
  items?: number;
  itemBytes?: number;
  deltas?: number;
  /** Said last, in deltas of `deltaBytes`. */
  text?: string;
  deltaBytes?: number;
  /** After each item and each delta. */
  pauseMs?: number;
}

export const promptFor = (work: Work, title = "Work"): string => `${title}\n${JSON.stringify({ work })}`;

export interface Figures {
  /** After a full collection, buffers included. */
  heapBytes: number;
  rssBytes: number;
  cpuMs: number;
  handles: number;
  /** Of the data folder, less the log, which is rotated at a size of its own. */
  diskBytes: number;
}

export class HostProcess {
  readonly address: { url: string; token: string };
  readonly #child: ChildProcess;
  readonly #sandbox: Sandbox;
  readonly #exited: Promise<unknown>;

  private constructor(child: ChildProcess, sandbox: Sandbox, address: HostProcess["address"]) {
    this.address = address;
    this.#child = child;
    this.#sandbox = sandbox;
    this.#exited = once(child, "exit");
  }

  /** `build` is a folder that scripts/build.ts has filled. */
  static async start(sandbox: Sandbox, { build = process.env.HOSTLER_TEST_BUILD!, heapMegabytes = 0 } = {}) {
    const child = fork(join(import.meta.dirname, "streaming-host.mjs"), [join(build, "host.js")], {
      env: sandbox.env,
      execArgv: ["--expose-gc", ...(heapMegabytes ? [`--max-old-space-size=${heapMegabytes}`] : [])],
    });
    return new HostProcess(child, sandbox, await nextMessage(child));
  }

  async figures(): Promise<Figures> {
    const answer = nextMessage<Figures>(this.#child);
    this.#child.send("figures");
    const { data } = this.#sandbox;
    const sizes = readdirSync(data)
      .filter((name) => !name.startsWith("hostler.log"))
      .map((name) => statSync(join(data, name), { throwIfNoEntry: false })?.size ?? 0);
    return { ...(await answer), diskBytes: sizes.reduce((sum, size) => sum + size, 0) };
  }

  /** Its CPU time, and the bytes that it has written to files and sockets. Unlike `figures`, it costs next to nothing. */
  spent(): Promise<{ cpuMs: number; writtenBytes: number }> {
    const answer = nextMessage<{ cpuMs: number; writtenBytes: number }>(this.#child);
    this.#child.send("spent");
    return answer;
  }

  errors(): string[] {
    return this.#sandbox.loggedErrors();
  }

  async stop(signal: NodeJS.Signals = "SIGTERM"): Promise<void> {
    this.#child.kill(signal);
    await this.#exited;
  }
}

function nextMessage<Message>(child: ChildProcess): Promise<Message> {
  return new Promise((resolve, reject) => {
    const fail = () => reject(new Error("The host has exited."));
    if (!child.connected) return fail();
    child.once("exit", fail).once("message", (message) => resolve((child.off("exit", fail), message as Message)));
  });
}
