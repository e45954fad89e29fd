// The token that stands for the person.
import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { invalid } from "../protocol/errors.ts";
import { writePrivateFile } from "./private-folder.ts";
import { newSecret } from "./secrets.ts";

const tokenFile = (dataFolder: string): string => join(dataFolder, "token");

/** HOSTLER_TOKEN, else the one in the data folder. Undefined before a host's first start. */
export function readToken(dataFolder: string, env: NodeJS.ProcessEnv): string | undefined {
  const file = tokenFile(dataFolder);
  return (
    parseToken(env.HOSTLER_TOKEN ?? "", "HOSTLER_TOKEN") ??
    (existsSync(file) ? parseToken(readFileSync(file, "utf8"), file) : undefined)
  );
}

/** Makes a token if there is none. Call it while holding the data folder, so that two hosts do not each make one. */
export function ensureToken(dataFolder: string, env: NodeJS.ProcessEnv): string {
  return readToken(dataFolder, env) ?? renewToken(dataFolder, env);
}

export function renewToken(dataFolder: string, env: NodeJS.ProcessEnv): string {
  if (env.HOSTLER_TOKEN?.trim()) {
    throw invalid("This host takes its token from HOSTLER_TOKEN. Change it there, and restart the host.");
  }
  const token = newSecret();
  mkdirSync(dataFolder, { recursive: true, mode: 0o700 });
  writePrivateFile(tokenFile(dataFolder), `${token}\n`, { flush: true });
  return token;
}

function parseToken(text: string, source: string): string | undefined {
  const token = text.trim();
  if (/[^!-~]/.test(token)) {
    throw new Error(`The token in ${source} cannot travel in a header. Use printable ASCII with no spaces.`);
  }
  return token || undefined;
}
