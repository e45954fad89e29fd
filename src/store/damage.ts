import type { ChatId, SessionId } from "../protocol/identity.ts";
import { DEFAULT_CHAT } from "./chats.ts";
import { Table } from "./table.ts";

/** A URI is null if its record is damaged. */
interface ChatNames {
  chatUri: string | null;
  sessionId: SessionId;
  sessionUri: string | null;
  defaultChat: ChatId;
}

const DAMAGED_ROWS_OF_CHAT = [
  "turns WHERE chat_id = ?1 AND NOT (json_valid(origin) AND json_valid(head))",
  "parts WHERE chat_id = ?1 AND NOT json_valid(part)",
  "journal WHERE chat_id = ?1 AND NOT json_valid(action)",
  "inbox WHERE chat_id = ?1 AND NOT json_valid(record)",
  "task_members WHERE chat_id = ?1 AND NOT json_valid(record)",
  "assignments WHERE (from_chat = ?1 OR to_chat = ?1) AND NOT json_valid(record)",
  "documents WHERE session_id = (SELECT session_id FROM chats WHERE id = ?1) AND NOT json_valid(record)",
];

const uriIn = (table: string): string => `iif(json_valid(${table}.record), ${table}.record ->> 'uri', NULL)`;

/** What can be done about a chat without parsing its records, any of which may be damaged. */
export class DamageTable extends Table {
  namesOf(chat: ChatId): ChatNames | undefined {
    return this.database.rows<ChatNames>(
      `SELECT ${uriIn("chats")} AS chatUri, session_id AS sessionId, ${uriIn("sessions")} AS sessionUri,
       ${DEFAULT_CHAT} AS defaultChat FROM chats JOIN sessions ON sessions.id = session_id WHERE chats.id = ?`,
      chat,
    )[0];
  }

  anySessionOrChat(): boolean {
    const damaged = ["sessions", "chats"].map((table) => `SELECT 1 FROM ${table} WHERE NOT json_valid(record)`);
    return this.database.value(`${damaged.join(" UNION ALL ")} LIMIT 1`) !== undefined;
  }

  /** Leaves the records of the chat itself and of its session. */
  dropRowsOf(chat: ChatId): void {
    for (const rows of DAMAGED_ROWS_OF_CHAT) this.database.run(`DELETE FROM ${rows}`, chat);
  }
}
