import type { ActionOf, ChatAction } from "../protocol/actions.ts";
import type { ChatId, TaskId } from "../protocol/identity.ts";
import { MEGABYTE } from "../protocol/sizes.ts";
import type { ActiveTurn, ResponsePart, Turn } from "../protocol/state.ts";
import type { Checkpoint, TurnOrigin } from "./records.ts";
import { parseRecord } from "./database.ts";
import { Table } from "./table.ts";

const PAGE_BYTES = 12 * MEGABYTE;
const SIZES_AT_ONCE = 100;
const MERGED_BYTES = 500;
const END_OF_TEXT = '"}';

export interface StoredTurn {
  ordinal: number;
  turn: Turn;
}

export class TurnTable extends Table {
  /** Starts a turn's row, or reopens that of a resumed turn. */
  open(chat: ChatId, origin: TurnOrigin, turn: ActiveTurn): void {
    this.database.run(
      `INSERT INTO turns VALUES (?, ?, ?, 1, ?, ?, NULL, ?)
       ON CONFLICT (chat_id, ordinal) DO UPDATE SET running = 1, head = excluded.head`,
      chat,
      origin.ordinal,
      turn.id,
      origin.cause.task,
      JSON.stringify(origin),
      headOf(turn),
    );
  }

  append(chat: ChatId, action: ChatAction, atMs: number): void {
    const isText = action.type === "chat/delta" || action.type === "chat/reasoning";
    if (isText && this.#extendLast(chat, action, atMs)) return;
    this.database.run("INSERT INTO journal VALUES (?, ?, ?)", chat, atMs, JSON.stringify(action));
  }

  finish(chat: ChatId, ordinal: number, turn: Turn): void {
    const sql = "UPDATE turns SET running = 0, head = ? WHERE chat_id = ? AND ordinal = ?";
    this.database.run(sql, headOf(turn), chat, ordinal);
    turn.responseParts.forEach((part, position) => {
      this.database.run(
        "INSERT OR REPLACE INTO parts VALUES (?, ?, ?, ?)",
        chat,
        ordinal,
        position,
        JSON.stringify(part),
      );
    });
    this.database.run("DELETE FROM journal WHERE chat_id = ?", chat);
  }

  /** A running turn as it was opened, and the actions since. */
  running(chat: ChatId, ordinal: number): { turn: ActiveTurn; actions: ChatAction[] } | undefined {
    const sql = "SELECT head FROM turns WHERE chat_id = ? AND ordinal = ? AND running";
    const head = this.database.record<ActiveTurn>(sql, chat, ordinal);
    if (!head) return undefined;
    return {
      turn: { ...head, responseParts: this.#parts(chat, ordinal, ordinal).get(ordinal) ?? [] },
      actions: this.database.records("SELECT action FROM journal WHERE chat_id = ? ORDER BY rowid", chat),
    };
  }

  lastActivityMs(chat: ChatId): number | undefined {
    return this.database.value("SELECT at_ms FROM journal WHERE chat_id = ? ORDER BY rowid DESC LIMIT 1", chat);
  }

  runningChats(task?: TaskId): ChatId[] {
    return task
      ? this.database.values("SELECT chat_id FROM turns WHERE running AND task_id = ?", task)
      : this.database.values("SELECT chat_id FROM turns INDEXED BY running_turns WHERE running");
  }

  /** The last `limit` finished turns before `before`, oldest first. */
  page(chat: ChatId, limit = Number.MAX_SAFE_INTEGER, before = Number.MAX_SAFE_INTEGER): StoredTurn[] {
    const rows = this.database
      .rows<{ ordinal: number; head: string }>(
        "SELECT ordinal, head FROM turns WHERE chat_id = ? AND ordinal < ? AND NOT running ORDER BY ordinal DESC LIMIT ?",
        chat,
        before,
        limit,
      )
      .reverse();
    const parts = this.#parts(chat, rows[0]?.ordinal ?? 0, rows.at(-1)?.ordinal ?? -1);
    return rows.map(({ ordinal, head }) => {
      const turn = parseRecord<Turn>(head);
      turn.responseParts = parts.get(ordinal) ?? [];
      return { ordinal, turn };
    });
  }

  /** As `page`, but with only as many of the newest turns as fit in a frame and in memory. Never none. */
  boundedPage(chat: ChatId, limit = Number.MAX_SAFE_INTEGER, before = Number.MAX_SAFE_INTEGER): StoredTurn[] {
    const sql = `SELECT ordinal, octet_length(head) + (SELECT total(octet_length(part)) FROM parts
      WHERE parts.chat_id = turns.chat_id AND parts.ordinal = turns.ordinal) AS bytes
      FROM turns WHERE chat_id = ? AND ordinal < ? AND NOT running ORDER BY ordinal DESC LIMIT ?`;
    let [count, bytesLeft, next] = [0, PAGE_BYTES, before];
    while (count < limit) {
      const step = Math.min(SIZES_AT_ONCE, limit - count);
      const sizes = this.database.rows<{ ordinal: number; bytes: number }>(sql, chat, next, step);
      const tooMany = sizes.findIndex(({ bytes }) => (bytesLeft -= bytes) < 0);
      count += tooMany < 0 ? sizes.length : tooMany;
      if (tooMany >= 0 || sizes.length < step) break;
      next = sizes.at(-1)?.ordinal ?? 0;
    }
    return this.page(chat, Math.max(1, count), before);
  }

  last(chat: ChatId): Turn | undefined {
    return this.page(chat, 1)[0]?.turn;
  }

  at(chat: ChatId, ordinal: number): Turn | undefined {
    const [found] = this.page(chat, 1, ordinal + 1);
    return found?.ordinal === ordinal ? found.turn : undefined;
  }

  /** Finds a running turn too. */
  ordinalOf(chat: ChatId, turnId: string): number | undefined {
    return this.database.value("SELECT ordinal FROM turns WHERE chat_id = ? AND id = ?", chat, turnId);
  }

  finished(chat: ChatId, turnId: string): Turn | undefined {
    const ordinal = this.ordinalOf(chat, turnId);
    return ordinal === undefined ? undefined : this.at(chat, ordinal);
  }

  originsFrom(chat: ChatId, ordinal: number): TurnOrigin[] {
    const sql = "SELECT origin FROM turns WHERE chat_id = ? AND ordinal >= ? AND NOT running ORDER BY ordinal";
    return this.database.records(sql, chat, ordinal);
  }

  originOf(chat: ChatId, ordinal: number): TurnOrigin | undefined {
    return this.database.record("SELECT origin FROM turns WHERE chat_id = ? AND ordinal = ?", chat, ordinal);
  }

  checkpointOf(chat: ChatId, ordinal: number): Checkpoint | undefined {
    const sql = "SELECT checkpoint FROM turns WHERE chat_id = ? AND ordinal = ? AND checkpoint NOT NULL";
    return this.database.record(sql, chat, ordinal);
  }

  clearCheckpoints(chat: ChatId): void {
    this.database.run("UPDATE turns SET checkpoint = NULL WHERE chat_id = ?", chat);
  }

  setCheckpoint(chat: ChatId, turnId: string, checkpoint: Checkpoint): void {
    const sql = "UPDATE turns SET checkpoint = ? WHERE chat_id = ? AND id = ?";
    this.database.run(sql, JSON.stringify(checkpoint), chat, turnId);
  }

  copyThrough(source: ChatId, ordinal: number, target: ChatId): void {
    const rest = "WHERE chat_id = ? AND ordinal <= ?";
    const turns = `INSERT INTO turns SELECT ?, ordinal, id, running, task_id, origin, checkpoint, head FROM turns ${rest}`;
    this.database.run(turns, target, source, ordinal);
    this.database.run(
      `INSERT INTO parts SELECT ?, ordinal, position, part FROM parts ${rest}`,
      target,
      source,
      ordinal,
    );
  }

  removeAfter(chat: ChatId, ordinal: number): void {
    this.database.run("DELETE FROM turns WHERE chat_id = ? AND ordinal > ?", chat, ordinal);
  }

  /** A new row would change a page of the index for each chat that streams. The latest rows share a few pages. */
  #extendLast(chat: ChatId, action: ActionOf<"chat/delta" | "chat/reasoning">, atMs: number): boolean {
    const { content, ...place } = action;
    // It matches a row for the same part that ends with its content. JSON's escapes join as their characters do.
    const start = JSON.stringify({ ...place, content: "" }).slice(0, -END_OF_TEXT.length);
    const changed = this.database.run(
      `UPDATE journal SET at_ms = ?, action = substr(action, 1, length(action) - ${END_OF_TEXT.length}) || ?
       WHERE rowid = (SELECT max(rowid) FROM journal WHERE chat_id = ?)
         AND octet_length(action) < ${MERGED_BYTES} AND instr(action, ?) = 1`,
      atMs,
      `${JSON.stringify(content).slice(1)}}`,
      chat,
      start,
    );
    return changed > 0;
  }

  #parts(chat: ChatId, first: number, last: number): Map<number, ResponsePart[]> {
    const rows = this.database.rows<{ ordinal: number; part: string }>(
      "SELECT ordinal, part FROM parts WHERE chat_id = ? AND ordinal BETWEEN ? AND ? ORDER BY ordinal, position",
      chat,
      first,
      last,
    );
    const byTurn = new Map<number, ResponsePart[]>();
    for (const { ordinal, part } of rows) {
      if (!byTurn.has(ordinal)) byTurn.set(ordinal, []);
      byTurn.get(ordinal)?.push(parseRecord(part));
    }
    return byTurn;
  }
}

const headOf = (turn: ActiveTurn | Turn): string => JSON.stringify({ ...turn, responseParts: undefined });
