import type { ChatId, TaskId } from "../protocol/identity.ts";
import { Table } from "./table.ts";

/** A person's wish to have a failed turn resumed later. */
export interface Resumption {
  chatId: ChatId;
  task: TaskId;
  turnId: string;
  atMs: number;
}

export class ResumptionTable extends Table {
  all(): Resumption[] {
    return this.database.records("SELECT record FROM resumptions");
  }

  save(resumption: Resumption): void {
    this.database.run(
      "INSERT OR REPLACE INTO resumptions VALUES (?, ?)",
      resumption.chatId,
      JSON.stringify(resumption),
    );
  }

  remove(chat: ChatId): void {
    this.database.run("DELETE FROM resumptions WHERE chat_id = ?", chat);
  }
}
