import type { ChildProcessWithoutNullStreams } from "node:child_process";
import { randomBytes } from "node:crypto";
import { resolve } from "node:path";
import type { Logger } from "pino";
import { AgentError } from "../agent.ts";
import type { AgentFailure } from "../events.ts";
import { reportExit, startFailure } from "./exit-report.ts";
import { inheritedMarks, markEnv, markText } from "./marks.ts";
import { identify, isSameProcess, listProcesses, type ProcessId } from "./process-table.ts";
import { endTree, type ProcessTree } from "./process-tree.ts";
import { readRecord, recordedRuns, removeRecord, writeRecord } from "./run-records.ts";
import { startPiped } from "./start-piped.ts";
import { Watchdog } from "./watchdog.ts";

export interface AgentProcess {
  child: ChildProcessWithoutNullStreams;
  /** Resolves, never rejects, when it has gone or failed to start. Has the exit code and the tail of stderr. */
  exited: Promise<AgentFailure>;
  /** Ends it and every descendant: SIGTERM, then SIGKILL after a moment. Never rejects. */
  kill(): Promise<void>;
}

export interface SpawnOptions {
  cwd: string;
  env: Record<string, string>;
  /** Aborting it calls `kill`. */
  signal?: AbortSignal;
}

interface Tracked {
  env: Record<string, string>;
  kill(): Promise<void>;
}

/** One agent's process, with all that it goes on to start. */
interface Spawn {
  id: string;
  /** Absent when an SDK does the spawning. */
  child?: ChildProcessWithoutNullStreams;
  root?: ProcessId;
  /** Settles once `root` is as known as it will be. */
  recorded?: Promise<void>;
  ended?: Promise<void>;
}

const newId = (): string => randomBytes(8).toString("hex").toUpperCase();

/** Starts the agents' processes, and sees to it that no descendant of theirs outlives the host. */
export class Supervisor {
  readonly #runId = newId();
  readonly #commandsId = newId();
  readonly #spawns = new Set<Spawn>();
  readonly #stateFolder: string;
  readonly #log: Logger;
  readonly #watchdog: Watchdog;
  #host?: ProcessId;
  #hasCommands = false;
  #closed = false;

  constructor({ stateFolder, log }: { stateFolder: string; log: Logger }) {
    this.#stateFolder = resolve(stateFolder);
    this.#log = log;
    this.#watchdog = new Watchdog(this.#stateFolder, this.#runId, log);
  }

  /** Its stdio is piped, and its descendants end when it does. Throws only if the system refuses to even try. */
  spawn(command: string, args: string[], { cwd, env, signal }: SpawnOptions): AgentProcess {
    const spawn = this.#begin();
    const kill = (): Promise<void> => this.#end(spawn);
    let child: ChildProcessWithoutNullStreams;
    try {
      child = startPiped(command, args, { cwd, env: { ...env, ...this.#marksOf(spawn) } });
    } catch (cause) {
      this.#forget(spawn);
      const { kind, message } = startFailure(cause, command, cwd);
      throw new AgentError(kind, message, { cause });
    }
    spawn.child = child;
    spawn.recorded = this.#record(spawn);

    const killSoon = (): void => void kill();
    child.stdin.on("error", (err) => this.#log.debug({ err, command }, "An agent has stopped reading its input"));
    child.once("exit", killSoon).once("error", killSoon);
    child.once("close", () => signal?.removeEventListener("abort", killSoon));
    if (signal?.aborted) killSoon();
    else signal?.addEventListener("abort", killSoon);
    return { child, exited: reportExit(child, command, cwd), kill };
  }

  /** For an SDK that insists on spawning by itself: add `env` to the child's environment. */
  track(): Tracked {
    const spawn = this.#begin();
    spawn.recorded = this.#record(spawn);
    return { env: this.#marksOf(spawn), kill: () => this.#end(spawn) };
  }

  /** For the environment of a short command that `close` is to end, but that had better finish if the host is killed. */
  commandMarks(): Record<string, string> {
    this.#hasCommands = true;
    return markEnv(this.#commandsId, "1");
  }

  /** Ends what a killed host has left running, if its watchdog could not. */
  async clearLeftovers(): Promise<void> {
    const earlierRuns = recordedRuns(this.#stateFolder).filter((runId) => runId !== this.#runId);
    if (earlierRuns.length === 0) return;
    const table = await listProcesses();
    const isRunning = (id: ProcessId): boolean => table.some((entry) => isSameProcess(entry, id));
    await Promise.all(
      earlierRuns.map(async (runId) => {
        const { host, roots } = readRecord(this.#stateFolder, runId);
        // The record of a host that still runs came here in a copy of its data folder.
        if (host && isRunning(host)) return;
        // A root that has gone may have gone long ago, and its pid been through other hands since.
        await this.#endAndLog({ mark: markText(runId), roots: roots.filter(isRunning) });
        removeRecord(this.#stateFolder, runId);
      }),
    );
  }

  /** Ends all that is left. */
  async close(): Promise<void> {
    this.#closed = true;
    const endings = [...this.#spawns].map((spawn) => this.#end(spawn));
    if (this.#hasCommands) endings.push(this.#endAndLog({ mark: markText(this.#commandsId), roots: [] }));
    await Promise.all(endings);
    this.#watchdog.close();
  }

  #begin(): Spawn {
    if (this.#closed) throw new AgentError("failed", "The host is stopping.");
    // The watchdog comes first, so that there is no instant at which an agent runs without it.
    this.#tellWatchdog();
    const spawn = { id: newId() };
    this.#spawns.add(spawn);
    return spawn;
  }

  #marksOf(spawn: Spawn): Record<string, string> {
    return { ...inheritedMarks(), ...markEnv(this.#runId, spawn.id) };
  }

  async #record(spawn: Spawn): Promise<void> {
    this.#tellWatchdog();
    try {
      const pid = spawn.child?.pid;
      const running = pid === undefined ? undefined : await identify(pid);
      this.#host ??= await identify(process.pid);
      // One that has already exited may have left orphans, which are younger than the host.
      spawn.root = running ?? (pid === undefined ? undefined : this.#host && { pid, startTime: this.#host.startTime });
    } catch (err) {
      this.#log.warn({ err }, "Could not look up an agent's process");
    }
    this.#save();
  }

  #end(spawn: Spawn): Promise<void> {
    spawn.ended ??= (async () => {
      await spawn.recorded;
      await this.#endAndLog({ mark: markText(this.#runId, spawn.id), roots: spawn.root ? [spawn.root] : [] });
      // Does nothing unless the process table could not be read.
      if (spawn.child?.pid) spawn.child.kill("SIGKILL");
      this.#forget(spawn);
    })();
    return spawn.ended;
  }

  async #endAndLog(tree: ProcessTree): Promise<void> {
    try {
      const survivors = await endTree(tree);
      if (survivors.length > 0) this.#log.warn({ survivors }, "Some of an agent's processes could not be ended");
    } catch (err) {
      this.#log.warn({ err }, "Could not look for an agent's processes");
    }
  }

  #forget(spawn: Spawn): void {
    this.#spawns.delete(spawn);
    this.#tellWatchdog();
    this.#save();
  }

  #tellWatchdog(): void {
    this.#watchdog.watch([...this.#spawns].flatMap(({ child }) => child?.pid ?? []));
  }

  #save(): void {
    const roots = [...this.#spawns].flatMap(({ root }) => root ?? []);
    try {
      if (this.#spawns.size === 0) removeRecord(this.#stateFolder, this.#runId);
      else writeRecord(this.#stateFolder, this.#runId, { host: this.#host, roots });
    } catch (err) {
      // The watchdog finds the agents by their marks, so they can run without a record.
      this.#log.warn({ err }, "Could not record the agents' processes");
    }
  }
}
