import { relative, sep } from "node:path";
import { type FSWatcher, watch } from "chokidar";
import picomatch from "picomatch";
import { invalid } from "../../protocol/errors.ts";
import { isStaged } from "./staging.ts";

/** Large and busy. What they hold is watched only if an include pattern names them. */
const BULKY_FOLDERS = [".git", "node_modules"];

export type ChangeType = "added" | "updated" | "deleted";

export interface WatcherOptions {
  /** A real path. */
  root: string;
  recursive: boolean;
  /** Glob patterns, relative to the root or absolute. */
  includes: string[];
  excludes: string[];
  /** How many more paths all watchers together may hold. */
  budget: { paths: number };
  isOffLimits(path: string): boolean;
  /** `path` is relative to the root. */
  onChange(path: string, type: ChangeType): void;
  onError(error: unknown): void;
}

/** Reports changes at and under one path. It follows no link. */
export class Watcher {
  /** Resolves once no change can be missed. If it rejects, close the watcher. */
  readonly ready: Promise<void>;
  readonly #options: WatcherOptions;
  readonly #watcher: FSWatcher;
  readonly #paths = new Set<string>();

  constructor(options: WatcherOptions) {
    const { root, recursive, includes, excludes, budget } = options;
    const bulky = BULKY_FOLDERS.filter((name) => !includes.some((pattern) => pattern.includes(name)));
    const isExcluded = matcher(root, excludes);
    const isIncluded = includes.length > 0 ? matcher(root, includes) : () => true;
    const isInBulky = (path: string) =>
      stepsTo(root, path)
        .slice(0, -1)
        .some((step) => bulky.includes(step));
    let isReady = false;

    this.#options = options;
    this.#watcher = watch(root, {
      depth: recursive ? undefined : 0,
      followSymlinks: false,
      atomic: false,
      ignorePermissionErrors: true,
      ignored: (path) =>
        stepsTo(root, path).length > 0 &&
        (isStaged(path) || isInBulky(path) || isExcluded(path) || options.isOffLimits(path) || !this.#hasRoomFor(path)),
    });
    this.ready = new Promise((resolve, reject) => {
      this.#watcher.on("error", (error) => (isReady ? options.onError(error) : reject(error)));
      this.#watcher.on("ready", () => {
        isReady = true;
        resolve();
      });
      this.#watcher.on("all", (event, path) => {
        const type = event === "change" ? "updated" : event.startsWith("add") ? "added" : "deleted";
        this.#count(path, type);
        if (isReady && isIncluded(path)) options.onChange(relative(root, path), type);
        if (!isReady && budget.paths <= 0) {
          reject(invalid(`${root} holds too much to watch. Pass excludes, or watch a smaller folder.`));
        }
      });
    });
  }

  close(): Promise<void> {
    this.#options.budget.paths += this.#paths.size;
    this.#paths.clear();
    return this.#watcher.close();
  }

  #hasRoomFor(path: string): boolean {
    return this.#options.budget.paths > 0 || this.#paths.has(path);
  }

  #count(path: string, type: ChangeType): void {
    const before = this.#paths.size;
    if (type === "deleted") this.#paths.delete(path);
    else this.#paths.add(path);
    this.#options.budget.paths -= this.#paths.size - before;
  }
}

const stepsTo = (root: string, path: string): string[] => relative(root, path).split(sep).filter(Boolean);

function matcher(root: string, patterns: string[]): (path: string) => boolean {
  const isAbsolute = (pattern: string) => /^(\/|[a-z]:)/i.test(pattern);
  const compile = (some: string[]) => picomatch(some, { dot: true, nonegate: true });
  const fromRoot = compile(patterns.filter((pattern) => !isAbsolute(pattern)));
  const whole = compile(patterns.filter(isAbsolute));
  return (path) => fromRoot(stepsTo(root, path).join("/")) || whole(path.replaceAll(sep, "/"));
}
