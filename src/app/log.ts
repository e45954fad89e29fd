import { appendFileSync } from "node:fs";
import { join } from "node:path";
import pino, { type Logger } from "pino";

const LEVELS = [...Object.keys(pino.levels.values), "silent"];

/** Lines are few, so the file is opened for each: nothing is lost in a crash, and nothing needs closing. */
export function createLog(dataFolder: string, level = "info"): Logger {
  if (!LEVELS.includes(level)) throw new Error(`HOSTLER_LOG is "${level}". Use one of: ${LEVELS.join(", ")}.`);
  const write = (line: string) => {
    try {
      appendFileSync(join(dataFolder, "hostler.log"), line, { mode: 0o600 });
    } catch {
      process.stderr.write(line); // the disk may be the very thing that the line is about
    }
  };
  return pino({ level, base: undefined, timestamp: pino.stdTimeFunctions.isoTime }, { write });
}
