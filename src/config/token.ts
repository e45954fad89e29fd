// The token that stands for the person.
import { randomBytes } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";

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
  const known = readToken(dataFolder, env);
  if (known) return known;
  const token = randomBytes(32).toString("hex");
  mkdirSync(dataFolder, { recursive: true, mode: 0o700 });
  // An empty file that is written over would keep its mode.
  rmSync(tokenFile(dataFolder), { force: true });
  writeFileSync(tokenFile(dataFolder), `${token}\n`, { mode: 0o600, flag: "wx" });
  return token;
}

function parseToken(text: string, source: string): string | undefined {
  const token = text.trim();
  if (/[^!-~]/.test(token)) {
    throw new Error(`The token in ${source} cannot travel in a header. Use printable ASCII with no spaces.`);
  }
  return token || undefined;
}
