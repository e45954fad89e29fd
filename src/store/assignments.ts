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

  remove(id: string): void {
    this.database.run("DELETE FROM assignments WHERE id = ?", id);
  }

  givenBy(chat: ChatId, state: Assignment["state"] = "open"): Assignment[] {
    const sql = "SELECT record FROM assignments WHERE from_chat = ? AND state = ? ORDER BY rowid";
    return this.database.records(sql, chat, state);
  }

  givenTo(chat: ChatId, state: Assignment["state"] = "open"): Assignment[] {
    const sql = "SELECT record FROM assignments WHERE to_chat = ? AND state = ? ORDER BY rowid";
    return this.database.records(sql, chat, state);
  }

  /** Whether the chat that got this work has since given any that is still open. */
  isPassedOn({ id, to }: Assignment): boolean {
    const sql = `SELECT 1 FROM assignments WHERE from_chat = ? AND state = 'open'
      AND rowid > (SELECT rowid FROM assignments WHERE id = ?) LIMIT 1`;
    return this.database.value(sql, to, id) !== undefined;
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

  /** All the work that `from` gave `to` in this task, finished or not. */
  between(task: TaskId, from: ChatId, to: ChatId): Assignment[] {
    const sql = "SELECT record FROM assignments WHERE task_id = ? AND from_chat = ? AND to_chat = ? ORDER BY rowid";
    return this.database.records(sql, task, from, to);
  }
}
