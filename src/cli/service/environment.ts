// A service does not read the shell's profile, so what agents need of the environment goes into its file.
import { delimiter, isAbsolute } from "node:path";
import { vendorVariables } from "../../agents/environment.ts";
import { runtimesFolder } from "../../config/folders.ts";
import { notificationVariables, transportVariables } from "../../config/setting-variables.ts";
import type { Settings } from "../../config/settings.ts";
import { usageError } from "../exit.ts";

/** They say where things are, and hold no secret. */
const ALWAYS_COPIED =
  /^(LANG|LC_ALL|TZ|SHELL|HOSTLER_LOG|XDG_(CONFIG|DATA|CACHE|STATE)_HOME|CLAUDE_CONFIG_DIR|(CODEX|COPILOT)_HOME|NODE_EXTRA_CA_CERTS|SSL_CERT_(FILE|DIR))$/;
const PROXY = /^(https?|all|no)_proxy$/i;

/** `leftOut` names what is set here and may be needed, but may be secret too, and so is copied only if asked for. */
export function serviceEnvironment(shell: NodeJS.ProcessEnv, settings: Settings, asked: string[]) {
  const unset = asked.find((name) => !/^[a-z_]\w*$/i.test(name) || shell[name] === undefined);
  if (unset) {
    throw usageError(`--env takes the name of a variable that is set here, and ${unset.split("=")[0]} is not one.`);
  }
  if (shell.HOSTLER_TOKEN && !asked.includes("HOSTLER_TOKEN")) {
    throw usageError("HOSTLER_TOKEN is set, so the service needs it too. Add --env HOSTLER_TOKEN, or unset it.");
  }
  const names = Object.keys(shell).filter((name) => shell[name]);
  const copied = [...names.filter((name) => ALWAYS_COPIED.test(name)), ...asked];
  // A relative entry would run a program from whichever project an agent works in.
  const folders = (shell.PATH ?? "").split(delimiter).filter(isAbsolute);
  const env: Record<string, string> = {
    ...Object.fromEntries(copied.map((name) => [name, shell[name] ?? ""])),
    PATH: [...new Set(folders)].join(delimiter),
    HOSTLER_RUNTIMES: runtimesFolder(shell),
  };
  const needed = [...vendorVariables(shell), ...notificationVariables(settings), ...transportVariables(settings)];
  return { env, leftOut: names.filter((name) => !(name in env) && (needed.includes(name) || PROXY.test(name))) };
}
