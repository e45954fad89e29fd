// Where sessions work, and which of those places the person trusts.
import { existsSync, lstatSync, readlinkSync, realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, isAbsolute, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { withHome } from "../config/home.ts";
import { errnoOf, invalid } from "../protocol/errors.ts";
import type { Workspace } from "../store/records.ts";
import { checkoutOf, mainCheckoutOf } from "../workspace/git/checkout.ts";
import { Git } from "../workspace/git/git.ts";
import type { Host } from "./host.ts";

const TRUSTED_KEY = "trustedProjects";

/** Takes a `file:` URI or an absolute path, and gives the real path of the folder. */
export function existingFolder(spelling: string): string {
  const path = pathOf(spelling);
  if (!path) throw invalid(`"${spelling}" is not a folder on this machine. Give an absolute path or a file: URI.`);
  if (!existsSync(path)) throw invalid(`The folder ${path} does not exist.`);
  if (!statSync(path).isDirectory()) throw invalid(`${path} is a file, not a folder.`);
  return realpathSync.native(path);
}

/** Where a session works if it is given no folder. It is made before the first turn there. */
export const scratchFolder = (host: Host): string => landingPlace(host.options.scratchFolder());

export const homeFolder = (host: Host): string => host.options.env.HOME ?? homedir();

export const expandHome = (host: Host, path: string): string => withHome(path, homeFolder(host));

export function pathOf(spelling: string): string | undefined {
  if (isAbsolute(spelling)) return spelling;
  try {
    return fileURLToPath(spelling);
  } catch {
    return undefined; // another scheme, or another machine
  }
}

/** The root of the repository around a folder, or else the folder. A worktree belongs to its repository. */
export function projectOf(folder: string): string {
  const checkout = checkoutOf(folder);
  return checkout ? mainCheckoutOf(checkout) : folder;
}

/** Git at the root of the checkout that holds `cwd`, if one does. */
export function gitIn(host: Host, { cwd, project }: Workspace): Git | undefined {
  const checkout = existsSync(cwd) ? checkoutOf(cwd) : undefined;
  return checkout ? new Git(checkout, { env: gitEnvironment(host), trusted: isTrusted(host, project) }) : undefined;
}

export const gitEnvironment = ({ options }: Host): Record<string, string> => ({
  ...options.env,
  ...options.supervisor.commandMarks(),
});

/** Where a write to `path` would land, following links even to files that do not exist yet. Throws on a loop. */
export function landingPlace(path: string): string {
  try {
    return realpathSync.native(path);
  } catch (error) {
    if (errnoOf(error) !== "ENOENT" || path === dirname(path)) throw error;
  }
  const folder = landingPlace(dirname(path));
  const place = join(folder, basename(path));
  const isLink = lstatSync(place, { throwIfNoEntry: false })?.isSymbolicLink();
  return isLink ? landingPlace(resolve(folder, readlinkSync(place))) : place;
}

/** Trust is given to a whole project, since a runtime loads hooks from the repository's root too. */
export function isTrusted(host: Host, project: string): boolean {
  return trustedProjects(host).includes(project);
}

/** Takes effect from each chat's next turn. */
export function setTrusted(host: Host, project: string, trusted: boolean): void {
  const others = trustedProjects(host).filter((each) => each !== project);
  host.store.facts.set(TRUSTED_KEY, trusted ? [...others, project] : others);
}

const trustedProjects = (host: Host): string[] => host.store.facts.get<string[]>(TRUSTED_KEY) ?? [];
