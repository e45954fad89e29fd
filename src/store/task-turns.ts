import type { ChatId, TaskId } from "../protocol/identity.ts";
import type { ErrorInfo, Turn } from "../protocol/state.ts";
import type { TurnOrigin } from "./records.ts";
import { Table } from "./table.ts";

/** A turn without its reply. One that is running has no `state`. */
export interface TurnHead extends TurnOrigin, Partial<Pick<Turn, "startedAt" | "duration" | "state" | "usage">> {
  chat: ChatId;
  id: string;
  /** The start of its message. */
  text: string;
}

/** Enough for any excerpt. A message may hold megabytes. */
const TEXT_CHARACTERS = 1000;

// A fork has copies of another chat's turns, and is no member of their task.
const HEADS = `
  SELECT json_patch(origin, json_object(
    'chat', chat_id, 'id', id, 'startedAt', head ->> 'startedAt', 'duration', head -> 'duration',
    'state', head ->> 'state', 'usage', head -> 'usage', 'text', substr(head ->> '$.message.text', 1, ${TEXT_CHARACTERS})
  ))
  FROM turns INDEXED BY turns_by_task JOIN task_members USING (task_id, chat_id) WHERE task_id = ?`;

/** Reads turns by their task, and leaves their long texts on disk. */
export class TaskTurnTable extends Table {
  /** Newest first. */
  latest(task: TaskId, limit: number): TurnHead[] {
    return this.database.records(`${HEADS} ORDER BY turns.rowid DESC LIMIT ?`, task, limit);
  }

  first(task: TaskId, chat: ChatId): TurnHead | undefined {
    return this.database.record(`${HEADS} AND chat_id = ? ORDER BY ordinal LIMIT 1`, task, chat);
  }

  last(task: TaskId, chat: ChatId): TurnHead | undefined {
    return this.database.record(`${HEADS} AND chat_id = ? ORDER BY ordinal DESC LIMIT 1`, task, chat);
  }

  lastFailed(task: TaskId, chat: ChatId): TurnHead | undefined {
    const sql = `${HEADS} AND chat_id = ? AND head ->> 'state' = 'error' ORDER BY ordinal DESC LIMIT 1`;
    return this.database.record(sql, task, chat);
  }

  /** How the last thing that the agent said in a finished turn begins. */
  lastWords({ chat, ordinal }: TurnHead): string {
    const words = `json_quote(substr(part ->> 'content', 1, ${TEXT_CHARACTERS}))`;
    return this.database.record(lastPart(words), chat, ordinal, "markdown") ?? "";
  }

  error({ chat, ordinal, state }: TurnHead): ErrorInfo | undefined {
    return state === "error" ? this.database.record(lastPart("part -> 'error'"), chat, ordinal, "error") : undefined;
  }
}

const lastPart = (column: string): string =>
  `SELECT ${column} FROM parts WHERE chat_id = ? AND ordinal = ? AND part ->> 'kind' = ? ORDER BY position DESC LIMIT 1`;
