import { appendFileSync, existsSync, renameSync, statSync } from "node:fs";
import pino, { type Logger } from "pino";
import { logFilesIn } from "../config/folders.ts";
import { MEGABYTE } from "../protocol/sizes.ts";
import { errorDescriber } from "./log-errors.ts";

const LEVELS = [...Object.keys(pino.levels.values), "silent"];
const ROTATE_AT_BYTES = 5 * MEGABYTE;
/** A worktree and its branch are named after the first words of a prompt, and told apart by what follows. */
const WORKTREE_WORDS = /(?<=(?:-worktrees|hostler|saved|start)[/\\]+)[^\s"/\\]+(?=-[0-9a-f]{8}(?![\w-]))/g;

/** The file is opened for each line: nothing is lost in a crash, and nothing needs closing. */
export function createLog(dataFolder: string, env: NodeJS.ProcessEnv): Logger {
  const level = env.HOSTLER_LOG || "info";
  if (!LEVELS.includes(level)) throw new Error(`HOSTLER_LOG is "${level}". Use one of: ${LEVELS.join(", ")}.`);
  const files = logFilesIn(dataFolder);
  const [file] = files;
  const write = (entry: string) => {
    const line = entry.replace(WORKTREE_WORDS, "*");
    try {
      if ((statSync(file, { throwIfNoEntry: false })?.size ?? 0) >= ROTATE_AT_BYTES) rotate(files);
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

function rotate(files: string[]): void {
  for (const [age, file] of [...files.entries()].toReversed()) {
    const older = files[age + 1];
    if (older && existsSync(file)) renameSync(file, older);
  }
}
