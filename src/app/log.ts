import { appendFileSync, existsSync, renameSync, statSync } from "node:fs";
import { join } from "node:path";
import pino, { type Logger } from "pino";
import { MEGABYTE } from "../protocol/sizes.ts";
import { errorDescriber } from "./log-errors.ts";

const LEVELS = [...Object.keys(pino.levels.values), "silent"];
const ROTATE_AT_BYTES = 5 * MEGABYTE;
const OLD_FILES = 3;
/** A worktree and its branch are named after the first words of a prompt, and told apart by what follows. */
const WORKTREE_WORDS = /(?<=(?:-worktrees|hostler|saved|start)[/\\]+)[^\s"/\\]+(?=-[0-9a-f]{8}(?![\w-]))/g;

/** The file is opened for each line: nothing is lost in a crash, and nothing needs closing. */
export function createLog(dataFolder: string, env: NodeJS.ProcessEnv): Logger {
  const level = env.HOSTLER_LOG || "info";
  if (!LEVELS.includes(level)) throw new Error(`HOSTLER_LOG is "${level}". Use one of: ${LEVELS.join(", ")}.`);
  const file = join(dataFolder, "hostler.log");
  const write = (entry: string) => {
    const line = entry.replace(WORKTREE_WORDS, "*");
    try {
      if ((statSync(file, { throwIfNoEntry: false })?.size ?? 0) >= ROTATE_AT_BYTES) rotate(file);
      appendFileSync(file, line, { mode: 0o600 });
    } catch {
      process.stderr.write(line); // the disk may be the very thing that the line is about
    }
  };
  return pino(
    {
      level,
      base: undefined,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (label) => ({ level: label }) },
      serializers: { err: errorDescriber(env) },
    },
    { write },
  );
}

function rotate(file: string): void {
  for (let age = OLD_FILES; age > 0; age--) {
    const newer = age === 1 ? file : `${file}.${age - 1}`;
    if (existsSync(newer)) renameSync(newer, `${file}.${age}`);
  }
}
