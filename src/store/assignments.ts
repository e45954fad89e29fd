import type { ChatId, TaskId } from "../protocol/identity.ts";
import type { Assignment } from "./records.ts";
import { Table } from "./table.ts";

/** Lists run oldest first. */
export class AssignmentTable extends Table {
  get(id: string): Assignment | undefined {
    return this.database.record("SELECT record FROM assignments WHERE id = ?", id);
  }

  save(assignment: Assignment): void {
    const { id, cause, from, to, state } = assignment;
    this.database.run(
      `INSERT INTO assignments VALUES (?, ?, ?, ?, ?, ?)
       ON CONFLICT DO UPDATE SET state = excluded.state, record = excluded.record`,
      id,
      cause.task,
      from,
      to,
      state,
      JSON.stringify(assignment),
    );
  }

  givenBy(chat: ChatId, state: Assignment["state"] = "open"): Assignment[] {
    const sql = "SELECT record FROM assignments WHERE from_chat = ? AND state = ? ORDER BY rowid";
    return this.database.records(sql, chat, state);
  }

  givenTo(chat: ChatId): Assignment[] {
    const sql = "SELECT record FROM assignments WHERE to_chat = ? AND state = 'open' ORDER BY rowid";
    return this.database.records(sql, chat);
  }

  openTakers(): ChatId[] {
    return this.database.values(
      "SELECT DISTINCT to_chat FROM assignments INDEXED BY open_assignments WHERE state = 'open'",
    );
  }

  inTask(task: TaskId, state: Assignment["state"] = "open"): Assignment[] {
    const sql = "SELECT record FROM assignments WHERE task_id = ? AND state = ? ORDER BY rowid";
    return this.database.records(sql, task, state);
  }

  /** The last work that `from` gave `to` in this task, finished or not. */
  latest(task: TaskId, from: ChatId, to: ChatId): Assignment | undefined {
    const sql =
      "SELECT record FROM assignments WHERE task_id = ? AND from_chat = ? AND to_chat = ? ORDER BY rowid DESC LIMIT 1";
    return this.database.record(sql, task, from, to);
  }
}
