import type { ChatId } from "../protocol/identity.ts";
import { Table } from "./table.ts";

/** Proof that a chat has done something, kept so that a repeat does nothing. */
export class ReceiptTable extends Table {
  get<T>(chat: ChatId, key: string): T | undefined {
    return this.database.record("SELECT value FROM receipts WHERE chat_id = ? AND key = ?", chat, key);
  }

  set(chat: ChatId, key: string, value: unknown): void {
    this.database.run("INSERT OR REPLACE INTO receipts VALUES (?, ?, ?)", chat, key, JSON.stringify(value));
  }
}
