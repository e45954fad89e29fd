import { existsSync, realpathSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { oneLine } from "../../client/harmless.ts";
import { databaseIn, dataFolder } from "../../config/folders.ts";
import { messageOf } from "../../protocol/errors.ts";
import { copyDatabase } from "../../store/backup.ts";
import type { HostOptions } from "../connection.ts";
import { usageError } from "../exit.ts";
import { writeNewFile } from "../new-file.ts";
import { print, printJson } from "../output.ts";

export async function main(options: HostOptions & { force?: boolean; json?: boolean }, path = "."): Promise<void> {
  if (options.url) {
    throw usageError("A backup reads the data folder itself. Run it on the host's machine, without --url.");
  }
  const folder = dataFolder(options.data, process.env);
  const database = databaseIn(folder);
  if (!existsSync(database)) throw new Error(`There is nothing to back up in ${folder}. Check --data.`);
  const file = resolve(isFolder(path) ? join(path, datedName()) : path);
  if (existsSync(dirname(file)) && realpathSync(dirname(file)) === realpathSync(folder)) {
    throw usageError("That is the data folder itself. Put the backup somewhere else.");
  }

  await writeNewFile(file, options.force ?? false, (draft) => {
    try {
      copyDatabase(database, draft);
    } catch (cause) {
      throw new Error(`Could not copy ${database} to ${file} (${messageOf(cause)}). No backup was made.`, { cause });
    }
  });
  if (options.json) printJson({ file, bytes: statSync(file).size });
  else print(oneLine(`Backed up to ${file}.`));
}

const isFolder = (path: string): boolean => /[/\\]$/.test(path) || (existsSync(path) && statSync(path).isDirectory());

const datedName = (): string => `hostler-${new Date().toISOString().replace(/[-:]|\.\d+/g, "")}.db`;
