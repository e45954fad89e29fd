import type { ChatId, SessionId, TaskId } from "../protocol/identity.ts";
import type { Task, TaskMember } from "./records.ts";
import { Table } from "./table.ts";

export class TaskTable extends Table {
  get(id: TaskId): Task | undefined {
    return this.database.record("SELECT record FROM tasks WHERE id = ?", id);
  }

  save(task: Task): void {
    const sql = "INSERT INTO tasks VALUES (?, ?) ON CONFLICT DO UPDATE SET record = excluded.record";
    this.database.run(sql, task.id, JSON.stringify(task));
  }

  withIdPrefix(prefix: string, limit: number): Task[] {
    const sql = "SELECT record FROM tasks WHERE id >= ?1 AND id < ?1 || char(1114111) LIMIT ?2";
    return this.database.records(sql, prefix, limit);
  }

  /** Those that a session's chats are in, newest first. */
  ofSession(session: SessionId, limit: number, offset: number): Task[] {
    const sql = `SELECT record FROM tasks WHERE id IN
      (SELECT task_id FROM task_members JOIN chats ON chats.id = chat_id WHERE session_id = ?)
      ORDER BY rowid DESC LIMIT ? OFFSET ?`;
    return this.database.records(sql, session, limit, offset);
  }

  /** Those that have reached another machine. It reads every task, so it is for rare events. */
  shared(): Task[] {
    return this.database.records("SELECT record FROM tasks WHERE json_valid(record) AND record -> 'share' NOT NULL");
  }

  /** In the order in which they joined. */
  members(task: TaskId): TaskMember[] {
    return this.database.records("SELECT record FROM task_members WHERE task_id = ? ORDER BY rowid", task);
  }

  member(task: TaskId, chat: ChatId): TaskMember | undefined {
    return this.database.record("SELECT record FROM task_members WHERE task_id = ? AND chat_id = ?", task, chat);
  }

  saveMember(task: TaskId, member: TaskMember): void {
    const sql = "INSERT INTO task_members VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET record = excluded.record";
    this.database.run(sql, task, member.chatId, JSON.stringify(member));
  }
}
