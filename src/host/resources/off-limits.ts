// What no session's folder and no grant opens.
import { readdirSync, realpathSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { isInside } from "../../config/is-inside.ts";
import { settingsFileIn } from "../../config/load-settings.ts";
import { ErrorCode, ProtocolError } from "../../protocol/errors.ts";
import { ancestry, realPlace, statOf } from "./paths.ts";

/** It shows the host's environment and memory, and so its token. */
const PROCESS_FOLDER = "/proc";

export class OffLimits {
  readonly #dataFolder: string;
  /** The data folder, and each link on the way to it as it was spelled: to replace one is to replace the folder. */
  readonly #anchors: string[];

  constructor(dataFolder: string) {
    this.#dataFolder = realpathSync.native(dataFolder);
    const steps = ancestry(dataFolder).map((step) => join(realpathSync.native(dirname(step)), basename(step)));
    this.#anchors = [this.#dataFolder, ...steps];
  }

  /** Here and below, the path has had its links resolved. */
  has(path: string): boolean {
    return isInside(this.#dataFolder, path) || isInside(PROCESS_FOLDER, path);
  }

  /** Whether the path is in the data folder, and not that folder itself. */
  encloses(path: string): boolean {
    return path !== this.#dataFolder && isInside(this.#dataFolder, path);
  }

  /** What an agent does not read freely. The settings can hold keys, and may be a link to a file elsewhere. */
  isPrivate(path: string): boolean {
    return this.has(path) || this.#isHardLink(path) || path === this.#settingsFile();
  }

  /** The same, for all that is under the path. */
  isPrivateTree(path: string): boolean {
    return this.isPrivate(path) || [this.#dataFolder, this.#settingsFile()].some((place) => isInside(path, place));
  }

  refuse(path: string): void {
    if (this.has(path) || this.#isHardLink(path)) throw denied(`${path} holds the host's own data`);
  }

  /** For what reaches all that is under the path. */
  refuseTree(path: string): void {
    if (this.#anchors.some((anchor) => isInside(path, anchor))) throw denied(`${path} leads to the host's data folder`);
  }

  #settingsFile(): string {
    return realPlace(settingsFileIn(this.#dataFolder));
  }

  #isHardLink(path: string): boolean {
    const stats = statOf(path);
    if (!stats?.isFile() || stats.nlink === 1n) return false;
    return readdirSync(this.#dataFolder).some((name) => {
      const own = statOf(join(this.#dataFolder, name));
      return own?.ino === stats.ino && own.dev === stats.dev;
    });
  }
}

/** It carries no `request`, since none would help. */
const denied = (cause: string): ProtocolError =>
  new ProtocolError(ErrorCode.permissionDenied, `${cause}, which no client can read or change.`);
