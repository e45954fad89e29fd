import { chmodSync, readdirSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { messageOf } from "../protocol/errors.ts";

const OTHERS = 0o077;
const STICKY = 0o1000;
/** The folder may hold other things of the person's, whose modes are theirs to choose. */
const OWN_FILE = /^(token|config\.jsonc|serve\.out|host(ler)?\..+)$/;

/** Takes all access to a data folder and the host's files from other users. On Windows, the profile's ACL does that. */
export function makePrivate(folder: string): void {
  const stats = process.platform === "win32" ? undefined : statSync(folder, { throwIfNoEntry: false });
  if (!stats?.isDirectory()) return;
  try {
    if (stats.mode & STICKY) throw new Error("it is meant for everybody");
    restrict(folder);
    for (const entry of readdirSync(folder, { withFileTypes: true })) {
      if (entry.isFile() && OWN_FILE.test(entry.name)) restrict(join(folder, entry.name));
    }
  } catch (cause) {
    throw new Error(
      `Cannot make the data folder ${folder} private (${messageOf(cause)}). Choose one of your own with --data.`,
      { cause },
    );
  }
}

function restrict(path: string): void {
  const mode = statSync(path, { throwIfNoEntry: false })?.mode ?? 0;
  if (mode & OTHERS) chmodSync(path, mode & 0o700);
}

/** Replaces the file whole. One that was written over would keep its mode. */
export function writePrivateFile(file: string, text: string, { flush = false } = {}): void {
  const draft = `${file}.new`;
  rmSync(draft, { force: true });
  writeFileSync(draft, text, { mode: 0o600, flag: "wx", flush });
  renameSync(draft, file);
}
