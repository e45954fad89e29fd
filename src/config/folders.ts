import { join, resolve } from "node:path";
import envPaths from "env-paths";
import { withHome } from "./home.ts";

const platformFolders = () => envPaths("hostler", { suffix: "" });

/** Holds the settings, the token and the store. `option` is the value of `--data`. */
export function dataFolder(option: string | undefined, env: NodeJS.ProcessEnv): string {
  return resolve(withHome(option || env.HOSTLER_DATA || platformFolders().data));
}

export const databaseIn = (folder: string): string => join(folder, "hostler.db");

const OLD_LOGS = 3;

/** The log, and then those that it has replaced, newest first. */
export const logFilesIn = (folder: string): [string, ...string[]] => [
  join(folder, "hostler.log"),
  ...Array.from({ length: OLD_LOGS }, (_, age) => join(folder, `hostler.log.${age + 1}`)),
];

/** What a host that has no terminal prints. */
export const hostOutputIn = (folder: string): string => join(folder, "serve.out");

/** Holds the `node_modules` in which the agents' runtimes are installed. */
export function runtimesFolder(env: NodeJS.ProcessEnv): string {
  return resolve(withHome(env.HOSTLER_RUNTIMES || join(platformFolders().cache, "runtimes")));
}
