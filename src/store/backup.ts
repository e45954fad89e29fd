import { DatabaseSync } from "@photostructure/sqlite";

/**
 * Copies a database, as it is at one moment, into an empty file. A host that writes to it meanwhile is not held up.
 * It blocks, so it is not for the host's own process.
 */
export function copyDatabase(file: string, copy: string): void {
  const source = new DatabaseSync(file, { readOnly: true, timeout: 10_000 });
  try {
    source.prepare("VACUUM INTO ?").run(copy);
  } finally {
    source.close();
  }
  const copied = new DatabaseSync(copy);
  try {
    // Otherwise a restore would let in a device that has been revoked since.
    copied.exec("PRAGMA secure_delete = ON; DELETE FROM facts WHERE key = 'devices'");
  } finally {
    copied.close();
  }
}
