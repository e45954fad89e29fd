import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { Workspace } from "../../store/records.ts";
import { listFiles } from "../../workspace/files/file-list.ts";
import { rankPaths } from "../../workspace/files/ranking.ts";
import { gitIn } from "../folders.ts";
import type { Host } from "../host.ts";
import type { OffLimits } from "./off-limits.ts";
import { statOf } from "./paths.ts";

const MAX_MATCHES = 50;
/** A folder with fewer paths is listed afresh for each key that is typed. */
const LARGE_FOLDER_PATHS = 5000;
const FRESH_MS = 5000;
const KEPT_MS = 60_000;

export interface FileMatch {
  /** Relative to the chat's folder, with "/" between the steps. */
  path: string;
  uri: string;
  isDirectory: boolean;
}

interface Listing {
  paths: string[];
  listedMs: number;
}

/** The files and folders that match what follows an `@`. */
export class FileCompletions {
  readonly #host: Host;
  readonly #offLimits: OffLimits;
  readonly #kept = new Map<string, Listing>();
  readonly #underWay = new Map<string, Promise<string[]>>();

  constructor(host: Host, offLimits: OffLimits) {
    this.#host = host;
    this.#offLimits = offLimits;
  }

  async complete(workspace: Workspace, query: string): Promise<FileMatch[]> {
    // Twice as many, since git lists deleted files too, and a kept listing may be out of date.
    const ranked = rankPaths(await this.#paths(workspace), query, MAX_MATCHES * 2);
    const matches = ranked.flatMap((path) => {
      const place = join(workspace.cwd, path);
      const stats = this.#offLimits.has(place) ? undefined : statOf(place);
      return stats ? { path, uri: pathToFileURL(place).href, isDirectory: stats.isDirectory() } : [];
    });
    return matches.slice(0, MAX_MATCHES);
  }

  /** A large folder is answered from its last listing, while a new one is made for the keys to come. */
  async #paths(workspace: Workspace): Promise<string[]> {
    const { cwd } = workspace;
    const kept = this.#kept.get(cwd);
    if (kept && this.#host.clock.now() - kept.listedMs < FRESH_MS) return kept.paths;
    const listing = this.#underWay.get(cwd) ?? this.#list(workspace).finally(() => this.#underWay.delete(cwd));
    this.#underWay.set(cwd, listing);
    return kept?.paths ?? listing;
  }

  /** Never rejects. */
  async #list(workspace: Workspace): Promise<string[]> {
    const { cwd } = workspace;
    const { clock } = this.#host;
    const paths = await listFiles(cwd, gitIn(this.#host, workspace)?.at(cwd));
    if (paths.length < LARGE_FOLDER_PATHS) {
      this.#kept.delete(cwd);
      return paths;
    }
    const listedMs = clock.now();
    this.#kept.set(cwd, { paths, listedMs });
    this.#forgetLater(cwd, listedMs);
    return paths;
  }

  #forgetLater(cwd: string, listedMs: number): void {
    this.#host.clock.after(KEPT_MS, () => {
      if (this.#kept.get(cwd)?.listedMs === listedMs) this.#kept.delete(cwd);
    });
  }
}
