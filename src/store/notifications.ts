import type { NotificationEvent } from "../config/notification-settings.ts";
import type { ChatId, TaskId } from "../protocol/identity.ts";
import { Table } from "./table.ts";

/** As a plain webhook or a command receives it. */
export interface Notification {
  /** The same on every attempt. */
  id: string;
  event: NotificationEvent | "test";
  time: string;
  title: string;
  message: string;
  task?: string;
  session?: string;
  chat?: string;
  agent?: string;
  folder?: string;
  schedule?: string;
  resetsAt?: string;
}

/** A notification on its way to one target. */
export interface Parcel {
  target: string;
  notification: Notification;
  failures: number;
}

export class OutboxTable extends Table {
  targets(): string[] {
    return this.database.values("SELECT DISTINCT target FROM outbox");
  }

  oldest(target: string): Parcel | undefined {
    return this.database.record("SELECT record FROM outbox WHERE target = ? ORDER BY rowid LIMIT 1", target);
  }

  /** It goes with `chat`, whose words it holds. Only the target's newest `kept` stay. */
  add(parcel: Parcel, chat: ChatId | undefined, kept: number): void {
    const { target, notification } = parcel;
    this.database.run(
      "INSERT INTO outbox VALUES (?, ?, ?, ?)",
      notification.id,
      target,
      chat ?? null,
      JSON.stringify(parcel),
    );
    const excess = "SELECT id FROM outbox WHERE target = ? ORDER BY rowid DESC LIMIT -1 OFFSET ?";
    this.database.run(`DELETE FROM outbox WHERE id IN (${excess})`, target, kept);
  }

  update(parcel: Parcel): void {
    this.database.run("UPDATE outbox SET record = ? WHERE id = ?", JSON.stringify(parcel), parcel.notification.id);
  }

  remove({ notification }: Parcel): void {
    this.database.run("DELETE FROM outbox WHERE id = ?", notification.id);
  }
}

export class WatchedTaskTable extends Table {
  all(): TaskId[] {
    return this.database.values("SELECT task_id FROM watched_tasks");
  }

  /** The ids of the needs that have been notified. Absent unless the task is watched. */
  toldNeeds(task: TaskId): string[] | undefined {
    return this.database.record("SELECT told_needs FROM watched_tasks WHERE task_id = ?", task);
  }

  save(task: TaskId, toldNeeds: string[]): void {
    this.database.run("INSERT OR REPLACE INTO watched_tasks VALUES (?, ?)", task, JSON.stringify(toldNeeds));
  }

  remove(task: TaskId): void {
    this.database.run("DELETE FROM watched_tasks WHERE task_id = ?", task);
  }
}
