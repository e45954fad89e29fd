// The checks that need no host.
import { spawnSync } from "node:child_process";
import { accessSync, constants, existsSync, statfsSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { databaseIn } from "../../config/folders.ts";
import { DEFAULT_PORT } from "../../config/host-record.ts";
import { settingsFileIn } from "../../config/load-settings.ts";
import { unsetVariables } from "../../config/setting-variables.ts";
import { readToken } from "../../config/token.ts";
import { messageOf } from "../../protocol/errors.ts";
import { MEGABYTE } from "../../protocol/sizes.ts";
import { refuseNewerFormat, versionInHeader } from "../../store/file-header.ts";
import { MIGRATIONS } from "../../store/migrations.ts";
import { portProblem } from "../listening.ts";
import { checkedSettings } from "../local-settings.ts";
import { type Finding, ok, problem, warning } from "./finding.ts";

const LOW_SPACE_BYTES = 200 * MEGABYTE;

export function checkGit(): Finding {
  const { stdout } = spawnSync("git", ["--version"], { encoding: "utf8", timeout: 10_000 });
  const version = /\d+\.\d+(\.\d+)?/.exec(stdout ?? "")?.[0];
  const cure = "Install git 2.38 or later, and put it on PATH.";
  if (!version) return problem("git", `There is no git, which changes and worktrees need. ${cure}`);
  const isBefore = (wanted: string) => version.localeCompare(wanted, "en", { numeric: true }) < 0;
  if (isBefore("2.31")) return problem("git", `${version} is too old for changes and worktrees. ${cure}`);
  return isBefore("2.38") ? warning("git", `${version} is too old to merge a worktree. ${cure}`) : ok("git", version);
}

export function checkDataFolder(folder: string): Finding {
  const check = "data folder";
  let nearest = folder;
  while (!existsSync(nearest)) nearest = dirname(nearest);
  const database = databaseIn(folder);
  const elsewhere = "or choose another with --data or HOSTLER_DATA";
  if (!statSync(nearest).isDirectory()) return problem(check, `${nearest} is not a folder. Move it, ${elsewhere}.`);
  const locked = [nearest, database].find((path) => existsSync(path) && !isWritable(path));
  if (locked) return problem(check, `${locked} cannot be written. Make it yours and writable, ${elsewhere}.`);
  try {
    refuseNewerFormat(database, versionInHeader(database), MIGRATIONS.length);
    readToken(folder, process.env);
  } catch (error) {
    return problem(check, messageOf(error));
  }
  const { bavail, bsize } = statfsSync(nearest);
  if (bavail * bsize < LOW_SPACE_BYTES) {
    return warning(
      check,
      `The disk of ${folder} has ${Math.floor((bavail * bsize) / MEGABYTE)} MB left. Free some space.`,
    );
  }
  return ok(check, nearest === folder ? folder : `${folder} will be made on first use.`);
}

function isWritable(path: string): boolean {
  try {
    accessSync(path, constants.R_OK | constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

/** A host that runs has an environment of its own, so `env` is given only if the next one would get it. */
export async function checkSettings(folder: string, env: NodeJS.ProcessEnv | undefined): Promise<Finding> {
  const file = settingsFileIn(folder);
  const settings = await checkedSettings(folder).catch(messageOf);
  if (typeof settings === "string") return problem("settings", settings);
  const unset = env ? unsetVariables(settings, env) : [];
  if (unset.length > 0) {
    return warning("settings", `${file} names ${unset.join(" and ")}. Set that before the host starts.`);
  }
  if (existsSync(file)) return ok("settings", file);
  const misnamed = join(folder, "config.json");
  return existsSync(misnamed)
    ? warning("settings", `${misnamed} is not read. Rename it to ${file}.`)
    : ok("settings", `The defaults, since there is no ${file}.`);
}

export async function checkPort(): Promise<Finding> {
  const found = await portProblem(DEFAULT_PORT);
  const cure = "The host will take a free one. For one that lasts, end that program, or give `hostler serve` --port.";
  return found ? warning("port", `${found} ${cure}`) : ok("port", `${DEFAULT_PORT} is free.`);
}
