import type { ChatId, TaskId } from "../protocol/identity.ts";
import type { Chat, Delivery } from "./records.ts";
import { Table } from "./table.ts";

export class InboxTable extends Table {
  /** In the order in which they will run: those that were sent to steer first, oldest first. */
  of(chat: ChatId): Delivery[] {
    const sql = "SELECT record FROM inbox WHERE chat_id = ? ORDER BY position";
    const all = this.database.records<Delivery>(sql, chat);
    const ofKind = (wanted: Delivery["kind"]) => all.filter(({ kind }) => kind === wanted);
    return [...inRunningOrder(ofKind("queued"), ofKind("steering"))];
  }

  /** As `of`, for those that the chat shows. It reads only as far as its caller does. */
  shownIn({ id, state: { queuedMessages = [], steeringMessage } }: Chat): Generator<Delivery> {
    return inRunningOrder(this.#each(id, queuedMessages), [
      ...this.#each(id, steeringMessage ? [steeringMessage] : []),
    ]);
  }

  count(): number {
    return this.database.value<number>("SELECT count(*) FROM inbox") ?? 0;
  }

  bytesOf(chat: ChatId): number {
    return this.database.value<number>("SELECT total(octet_length(record)) FROM inbox WHERE chat_id = ?", chat) ?? 0;
  }

  get(chat: ChatId, id: string): Delivery | undefined {
    return this.database.record("SELECT record FROM inbox WHERE chat_id = ? AND id = ?", chat, id);
  }

  /** Appends a new message; an edited one keeps its place. */
  save(delivery: Delivery): void {
    this.database.run(
      `INSERT INTO inbox VALUES (?1, ?2, (SELECT coalesce(max(position), 0) + 1 FROM inbox WHERE chat_id = ?1), ?3, ?4)
       ON CONFLICT DO UPDATE SET task_id = excluded.task_id, record = excluded.record`,
      delivery.chatId,
      delivery.id,
      delivery.cause.task,
      JSON.stringify(delivery),
    );
  }

  remove(chat: ChatId, id: string): void {
    this.database.run("DELETE FROM inbox WHERE chat_id = ? AND id = ?", chat, id);
  }

  reorder(chat: ChatId, ids: string[]): void {
    ids.forEach((id, position) => {
      this.database.run("UPDATE inbox SET position = ? WHERE chat_id = ? AND id = ?", position, chat, id);
    });
  }

  /** The chats that have messages waiting, longest wait first. */
  waitingChats(task?: TaskId): ChatId[] {
    const order = "GROUP BY chat_id ORDER BY min(rowid)";
    return task
      ? this.database.values(`SELECT chat_id FROM inbox WHERE task_id = ? ${order}`, task)
      : this.database.values(`SELECT chat_id FROM inbox ${order}`);
  }

  *#each(chat: ChatId, pending: { id: string }[]): Generator<Delivery> {
    for (const { id } of pending) {
      const delivery = this.get(chat, id);
      if (delivery) yield delivery;
    }
  }
}

function* inRunningOrder(queue: Iterable<Delivery>, steering: Delivery[]): Generator<Delivery> {
  for (const delivery of queue) {
    if (!delivery.displaced) yield* steering.splice(0);
    yield delivery;
  }
  yield* steering;
}
