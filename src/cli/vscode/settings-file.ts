// Reading and saving a file that is VS Code's, not Hostler's.
import { isUtf8 } from "node:buffer";
import {
  accessSync,
  chmodSync,
  chownSync,
  constants,
  existsSync,
  mkdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname } from "node:path";
import { messageOf } from "../../protocol/errors.ts";
import { checkoutOf } from "../../workspace/git/checkout.ts";
import { EditorSettings } from "./settings.ts";

const OTHERS_READ = 0o004;
const OTHERS_ENTER = 0o001;

/** The file need not exist. */
export function readSettings(file: string): EditorSettings {
  let bytes: Buffer;
  try {
    bytes = existsSync(file) ? readFileSync(file) : Buffer.alloc(0);
  } catch (cause) {
    throw new Error(`${file} cannot be read (${messageOf(cause)}).`, { cause });
  }
  if (!isUtf8(bytes) || bytes.includes(0)) throw new Error(`${file} is in another encoding. Save the file as UTF-8.`);
  return new EditorSettings(file, bytes.toString());
}

/** Saves what `edit` does, and says whether that was anything. The file keeps its mode, owner and links. */
export function editSettings(file: string, edit: (settings: EditorSettings) => void): boolean {
  const settings = readSettings(file);
  const before = settings.text;
  edit(settings);
  if (settings.text === before) return false;
  try {
    save(file, settings.text);
  } catch (cause) {
    throw new Error(`${file} cannot be written (${messageOf(cause)}). With --print you can edit it yourself.`, {
      cause,
    });
  }
  return true;
}

/** Swaps in a finished copy where it can, so that a full disk cannot cut the file short. */
function save(file: string, text: string): void {
  const old = statSync(file, { throwIfNoEntry: false });
  // A copy would part from the file's other hard links.
  if (!old || old.nlink > 1) {
    mkdirSync(dirname(file), { recursive: true });
    return writeFileSync(file, text, { mode: 0o600 });
  }
  // It would also get round the file's being read-only.
  accessSync(file, constants.W_OK);
  const real = realpathSync(file);
  const copy = `${real}.${process.pid}.new`;
  try {
    writeFileSync(copy, text, { mode: 0o600, flag: "wx" });
    chownSync(copy, old.uid, old.gid);
    chmodSync(copy, old.mode);
    renameSync(copy, real);
  } finally {
    rmSync(copy, { force: true });
  }
}

/** The ways in which a token in this file could reach other people. */
export function leaksOf(file: string): string[] {
  const real = realpathSync(file);
  const repository = checkoutOf(dirname(real));
  return [
    ...(repository ? [`The file is in the git repository ${repository}. Do not commit the token.`] : []),
    ...(process.platform !== "win32" && othersMay(OTHERS_READ, real)
      ? ["Other users of this machine can read the file, and so the token. Use `chmod 600` on it."]
      : []),
  ];
}

function othersMay(permission: number, path: string): boolean {
  if (!(statSync(path).mode & permission)) return false;
  return path === dirname(path) || othersMay(OTHERS_ENTER, dirname(path));
}
