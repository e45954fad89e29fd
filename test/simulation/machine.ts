// The real host on a real store, with a power switch.
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Agent } from "../../src/agents/agent.ts";
import type { Broadcast } from "../../src/host/audience.ts";
import { dispatch } from "../../src/host/dispatch/dispatch.ts";
import { Host } from "../../src/host/host.ts";
import { recover } from "../../src/host/recovery.ts";
import { snapshot } from "../../src/host/snapshots.ts";
import { callMethod } from "../../src/server/methods/index.ts";
import { Database } from "../../src/store/database.ts";
import { openStore } from "../../src/store/store.ts";
import { createTools } from "../../src/tools/index.ts";
import { FakeClock } from "./clock.ts";
import type { World } from "./world.ts";

/** A runtime is never told its chat, but the oracles must know. Calling this tool answers at once, into `input`. */
export const WHO_AM_I = "who_am_i";

const PERSON = { clientId: "person", name: "simulation" };

export interface Life {
  isDead: boolean;
}

export interface Plugs {
  agents(life: Life): Map<string, Agent>;
  onCommit(broadcasts: Broadcast[]): void;
}

export class Machine {
  /** Each life has its own, so that a dead host's timers never fire. */
  clock = new FakeClock();
  life: Life = { isDead: true };
  /** Two projects. */
  readonly folders = [0, 1].map(() => realpathSync(mkdtempSync(join(tmpdir(), "hostler-"))));
  readonly #world: World;
  readonly #plugs: Plugs;
  readonly #database = new Database(":memory:");
  #host!: Host;
  #fuse: { commitsLeft: number; when: "before" | "after" } | undefined;
  #clientSeq = 0;

  constructor(world: World, plugs: Plugs) {
    this.#world = world;
    this.#plugs = plugs;
    this.folders.forEach((folder, index) => world.name(folder, `/project${index + 1}`));
  }

  boot(downMs = 0): void {
    const life = (this.life = { isDead: false });
    this.clock = new FakeClock(this.clock.now() + downMs);
    const logError = ({ err }: { err?: Error }, message: string) =>
      this.#world.check(life.isDead, `The host logged "${message}": ${err?.stack}`);
    this.#host = new Host({
      store: openStore(this.#mortalDatabase(life)),
      clock: this.clock,
      log: { error: logError, warn() {}, info() {}, debug() {} },
      audience: { send: (broadcasts) => this.#committed(life, broadcasts), maxLatencyMs: () => undefined },
      agents: this.#plugs.agents(life),
      settings: {},
      defaultAgent: () => "priced",
      dataFolder: join(this.folders[0], "data"),
      env: {},
      scratchFolder: () => this.folders[0],
      agentFingerprint: () => "simulated",
      issueCredential: () => ({ token: "", mcpUrl: "", env: {}, revoke() {} }),
      createTools(host) {
        const tools = createTools(host);
        return {
          definitions: () => [],
          call: async (chat, call) => (call.name === WHO_AM_I ? (call.input.chat = chat) : tools.call(chat, call)),
        };
      },
    });
    // Worktrees, changesets and the like wait on real files and processes, whose timing no seed can fix.
    this.#host.features.length = 0;
  }

  recover(): void {
    recover(this.#host);
  }

  /** Kills the host just before or just after a coming commit. */
  crashAt(commitsLeft: number, when: "before" | "after"): void {
    this.#fuse = { commitsLeft, when };
  }

  defuse(): void {
    this.#fuse = undefined;
  }

  snapshot(channel: string): any {
    return snapshot(this.#host, channel).state;
  }

  request(method: string, params: object): any {
    return callMethod(method, { channel: "ahp-root://", ...params }, { host: this.#host, peer: PERSON });
  }

  dispatch(channel: string, action: object): Promise<void> {
    return dispatch(this.#host, PERSON, { channel, clientSeq: ++this.#clientSeq, action });
  }

  close(): void {
    this.life.isDead = true;
    this.#database.close();
    for (const folder of this.folders) rmSync(folder, { recursive: true });
  }

  /** The oracles are shown even the last commit of a host that dies after it. No agent hears of that one. */
  #committed(life: Life, broadcasts: Broadcast[]): void {
    try {
      this.#plugs.onCommit(broadcasts);
    } catch (error) {
      this.#world.check(false, `A commit could not be followed: ${error.stack}`);
    }
    if (this.#isDue("after")) this.#die(life);
  }

  #mortalDatabase(life: Life): Database {
    const alive =
      (method: string) =>
      (...values: unknown[]) => {
        if (life.isDead) throw new Error("This host is dead.");
        return this.#database[method](...values);
      };
    const transaction = (work: () => unknown) =>
      alive("transaction")(() => {
        const result = work();
        if (!this.#isDue("before")) return result;
        this.#die(life);
        throw new Error("This host has died.");
      });
    const reads = ["run", "rows", "values", "value", "records", "record", "synced", "sync"].map((method) => [
      method,
      alive(method),
    ]);
    return { ...Object.fromEntries(reads), transaction };
  }

  #isDue(when: "before" | "after"): boolean {
    return this.#fuse?.when === when && this.#fuse.commitsLeft-- === 0;
  }

  #die(life: Life): void {
    this.#world.note(`CRASH just ${this.#fuse!.when} a commit`);
    this.#world.count(`crashes ${this.#fuse!.when} a commit`);
    this.#fuse = undefined;
    life.isDead = true;
  }
}
