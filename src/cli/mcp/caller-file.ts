// Hands a caller on from one `hostler mcp` to the next, so that a restart keeps its children, inbox and counts.
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { isAlive } from "../../config/local-host.ts";
import { writePrivateFile } from "../../config/private-folder.ts";
import { digestOf } from "../../config/secrets.ts";
import { errnoOf } from "../../protocol/errors.ts";

const HANDED_ON_FOR_MS = 60 * 60 * 1000;
const NAME = /^([\da-f]+)-(\d+)$/;

/** Holds this process's token. It is named after the kind of caller and the process, and has the last call's time. */
export class CallerFile {
  readonly #folder: string;
  readonly #kind: string;
  readonly #path: string;

  /** Only a process with the same `settings` is the same caller. */
  constructor(dataFolder: string, settings: object) {
    this.#folder = join(dataFolder, "callers");
    this.#kind = digestOf(JSON.stringify(settings));
    this.#path = join(this.#folder, `${this.#kind}-${process.pid}`);
    mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
  }

  /** The token of the latest such caller whose process has gone. */
  takeOver(): string | undefined {
    for (const path of this.#leftBehind()) {
      try {
        renameSync(path, this.#path);
        return readFileSync(this.#path, "utf8");
      } catch (error) {
        // Another process was first.
        if (errnoOf(error) !== "ENOENT") throw error;
      }
    }
    return undefined;
  }

  /** Until it has made a call, it is not worth handing on, and must not go ahead of one that has. */
  save(token: string): void {
    writePrivateFile(this.#path, token);
    utimesSync(this.#path, 0, 0);
  }

  touch(): void {
    if (existsSync(this.#path)) utimesSync(this.#path, new Date(), new Date());
  }

  /** Latest first. It removes those of any kind that are too old. */
  #leftBehind(): string[] {
    const found: { path: string; calledMs: number }[] = [];
    for (const name of readdirSync(this.#folder)) {
      const [, kind, pid] = NAME.exec(name) ?? [];
      // In a container, each process may get the same id.
      if (!pid || (Number(pid) !== process.pid && isAlive(Number(pid)))) continue;
      const path = join(this.#folder, name);
      const calledMs = statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
      if (Date.now() - calledMs > HANDED_ON_FOR_MS) rmSync(path, { force: true });
      else if (kind === this.#kind) found.push({ path, calledMs });
    }
    return found.sort((a, b) => b.calledMs - a.calledMs).map(({ path }) => path);
  }
}
