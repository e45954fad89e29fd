import { join, resolve } from "node:path";
import envPaths from "env-paths";

const platformFolders = () => envPaths("hostler", { suffix: "" });

/** Holds the settings, the token and the store. `option` is the value of `--data`. */
export function dataFolder(option: string | undefined, env: NodeJS.ProcessEnv): string {
  return resolve(option || env.HOSTLER_DATA || platformFolders().data);
}

export const databaseIn = (folder: string): string => join(folder, "hostler.db");

/** Holds the `node_modules` in which the agents' runtimes are installed. */
export function runtimesFolder(env: NodeJS.ProcessEnv): string {
  return resolve(env.HOSTLER_RUNTIMES || join(platformFolders().cache, "runtimes"));
}
