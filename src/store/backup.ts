import { DatabaseSync } from "@photostructure/sqlite";
import { copyInto } from "./upgrade.ts";

/** Otherwise a restore would let in a device or an outside caller that has been revoked since. */
const FORGET_TOKENS = `PRAGMA secure_delete = ON;
  DELETE FROM facts WHERE key = 'devices';
  UPDATE chats SET record = json_replace(record, '$.outside.tokenDigest', '')
    WHERE json_valid(record) AND record -> 'outside' NOT NULL`;

/**
 * A runtime's own conversation goes on after the backup, and resuming it would bring back turns that the copy lacks. So
 * each chat goes on as if truncated at its last turn: by a fork, or by a retelling if that turn has no checkpoint yet.
 * One that is out with its own CLI catches up with its conversation instead.
 */
const PIN_CONVERSATIONS = `UPDATE chats SET record = json_replace(record, '$.conversation', json(coalesce(
    (SELECT iif(NOT running AND json_valid(checkpoint), json_set(checkpoint, '$.kind', 'fork'), NULL)
      FROM turns WHERE chat_id = chats.id ORDER BY ordinal DESC LIMIT 1),
    '{"kind":"new"}')))
  WHERE json_valid(record) AND record ->> '$.conversation.kind' = 'resume' AND record -> 'handOver' IS NULL`;

/**
 * Copies a database, as it is at one moment, into an empty file. A host that writes to it meanwhile is not held up.
 * It blocks, so it is not for the host's own process.
 */
export function copyDatabase(file: string, copy: string): void {
  const source = new DatabaseSync(file, { readOnly: true, timeout: 10_000 });
  try {
    copyInto(source, copy);
  } finally {
    source.close();
  }
  const copied = new DatabaseSync(copy);
  try {
    copied.exec(FORGET_TOKENS);
    copied.exec(PIN_CONVERSATIONS);
  } finally {
    copied.close();
  }
}
