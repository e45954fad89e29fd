// Which files a client may reach: those in a session's folder, and those that it has asked for.
import { basename, dirname, join, relative, sep } from "node:path";
import { pathToFileURL } from "node:url";
import { isInside } from "../../config/is-inside.ts";
import { ErrorCode, ProtocolError } from "../../protocol/errors.ts";
import { ROOT_CHANNEL } from "../../protocol/identity.ts";
import { homeFolder } from "../folders.ts";
import type { Host } from "../host.ts";
import { OffLimits } from "./off-limits.ts";
import { ancestry, realPlace, spelledPath, statOf } from "./paths.ts";

/** Past this, a client's oldest is dropped, and it must ask again. */
const MAX_GRANTS = 1000;

interface Rights {
  read?: boolean;
  write?: boolean;
}

export interface Need extends Rights {
  /** If the last step is a link, the request is about the link, and not what it leads to. */
  keepsLink?: boolean;
  /** It reaches all that is under the path. With `write`, the path itself may go. */
  isTree?: boolean;
}

export class FileAccess {
  readonly offLimits: OffLimits;
  readonly #host: Host;
  /** By client, then by real path. */
  readonly #grants = new Map<string, Map<string, Rights>>();

  constructor(host: Host) {
    this.#host = host;
    this.offLimits = new OffLimits(host.options.dataFolder);
  }

  /** Only people connect, so what is asked for is granted. */
  grant(clientId: string, uri: string, { read, write }: Rights): void {
    const path = realPlace(spelledPath(uri));
    this.offLimits.refuse(path);
    const grants = this.#grants.get(clientId) ?? new Map<string, Rights>();
    const old = grants.get(path);
    grants.delete(path);
    grants.set(path, { read: read || !write || old?.read, write: write || old?.write });
    const [oldest] = grants.keys();
    if (oldest && grants.size > MAX_GRANTS) grants.delete(oldest);
    this.#grants.set(clientId, grants);
  }

  revoke(clientId: string): void {
    this.#grants.delete(clientId);
  }

  /** Gives the path to act on, which has its links resolved. Acting on `uri` itself would be unjudged. */
  check(clientId: string, uri: string, need: Need): string {
    const spelled = spelledPath(uri);
    const entry = join(realPlace(dirname(spelled)), basename(spelled));
    const isLink = need.keepsLink && statOf(entry)?.isSymbolicLink();
    // Where names ignore case, this differs from `entry` even without a link.
    const path = isLink ? entry : realPlace(entry);
    this.offLimits.refuse(path);
    if (need.isTree) this.offLimits.refuseTree(path);
    if (this.#allows(clientId, path, need)) return need.keepsLink ? entry : path;

    // A grant for a link would be one for its target.
    const wanted = pathToFileURL(isLink ? dirname(path) : path).href;
    throw new ProtocolError(
      ErrorCode.permissionDenied,
      `${path} is not within a session's folder. Ask for it with resourceRequest.`,
      { request: { channel: ROOT_CHANNEL, uri: wanted, read: need.read, write: need.write } },
    );
  }

  /**
   * VS Code's folder picker never sends `resourceRequest`, and starts in the home folder. So the names of the folders
   * there, short of hidden ones, need no grant. Gives the real path if that is all that the client may see of it.
   */
  pickerOnly(clientId: string, uri: string): string | undefined {
    const home = realPlace(homeFolder(this.#host));
    const path = realPlace(spelledPath(uri));
    const isHidden = relative(home, path)
      .split(sep)
      .some((step) => step.startsWith("."));
    if (!isInside(home, path) || isHidden || this.offLimits.has(path)) return undefined;
    return statOf(path)?.isDirectory() && !this.#allows(clientId, path, { read: true }) ? path : undefined;
  }

  #allows(clientId: string, path: string, { read, write, isTree }: Need): boolean {
    const folders = ancestry(path);
    const grants = this.#grants.get(clientId);
    const isGranted = (right: keyof Rights) => folders.some((folder) => grants?.get(folder)?.[right]);
    if ((!read || isGranted("read")) && (!write || isGranted("write"))) return true;
    // A session opens what its folder holds, which is not leave to remove the folder.
    return this.#host.store.sessions.anyWorksIn(write && isTree ? folders.slice(1) : folders);
  }
}
