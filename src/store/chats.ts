import { sep } from "node:path";
import type { ChatId, SessionId } from "../protocol/identity.ts";
import type { Chat } from "./records.ts";
import { Table } from "./table.ts";

/** Of a row of `sessions`. If its record is damaged, the chat that it was created with. */
export const DEFAULT_CHAT = `iif(json_valid(sessions.record), sessions.record ->> 'defaultChat',
  (SELECT id FROM chats AS own WHERE own.session_id = sessions.id ORDER BY rowid LIMIT 1))`;

export class ChatTable extends Table {
  /** Without its running turn and its pending messages, which have tables of their own. */
  get(id: ChatId): Chat | undefined {
    return this.database.record("SELECT record FROM chats WHERE id = ?", id);
  }

  save(chat: Chat): void {
    const state = { ...chat.state, activeTurn: undefined, queuedMessages: undefined, steeringMessage: undefined };
    this.database.run(
      `INSERT INTO chats VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE
       SET has_background_work = excluded.has_background_work, record = excluded.record`,
      chat.id,
      chat.sessionId,
      chat.ancestors[0] ?? chat.id,
      Number(Boolean(state.backgroundWork?.length)),
      JSON.stringify({ ...chat, state }),
    );
  }

  remove(id: ChatId): void {
    this.database.run("DELETE FROM chats WHERE id = ?", id);
  }

  inSession(session: SessionId): ChatId[] {
    return this.database.values("SELECT id FROM chats WHERE session_id = ? ORDER BY rowid", session);
  }

  /** The chats of listed sessions that work in this folder or below it. */
  workingIn(folder: string): ChatId[] {
    const isWithin = (cwd: string) =>
      `${cwd} NOT NULL AND ${cwd} >= ?1 AND ${cwd} < ?1 || char(1114111) AND instr((${cwd}) || ?2, ?1 || ?2) = 1`;
    const moved = "chats.record ->> '$.workspace.cwd'";
    const listed = "sessions.id = session_id WHERE listed AND json_valid(chats.record) AND json_valid(sessions.record)";
    return this.database.values(
      `SELECT chats.id, chats.rowid FROM chats CROSS JOIN sessions ON ${listed} AND ${isWithin(moved)}
       UNION ALL
       SELECT chats.id, chats.rowid FROM sessions CROSS JOIN chats ON ${listed}
         AND ${moved} IS NULL AND ${isWithin("sessions.record ->> 'cwd'")}
       ORDER BY 2`,
      folder,
      sep,
    );
  }

  withBackgroundWork(): ChatId[] {
    return this.database.values("SELECT id FROM chats WHERE has_background_work");
  }

  descendants(chat: Chat): ChatId[] {
    return this.database.values(
      `SELECT id FROM chats WHERE root_id = ?
       AND EXISTS (SELECT 1 FROM json_each(record, '$.ancestors') WHERE value = ?) ORDER BY rowid`,
      chat.ancestors[0] ?? chat.id,
      chat.id,
    );
  }

  /** The chats, and default chats of sessions, whose id starts so. */
  withIdPrefix(prefix: string, limit: number): ChatId[] {
    return this.database.values(
      `SELECT id FROM chats WHERE id >= ?1 AND id < ?1 || char(1114111)
       UNION SELECT ${DEFAULT_CHAT} FROM sessions WHERE id >= ?1 AND id < ?1 || char(1114111) LIMIT ?2`,
      prefix,
      limit,
    );
  }
}
