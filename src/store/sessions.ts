import type { ChatId, SessionId } from "../protocol/identity.ts";
import type { Session } from "./records.ts";
import { Table } from "./table.ts";

/** A place in the list of sessions, which runs newest first. */
export interface ListPosition {
  modifiedMs: number;
  id: string;
}

const LISTED_HERE = `sessions INDEXED BY sessions_by_folder
  WHERE listed = 1 AND id NOT IN (SELECT session_id FROM stand_ins) AND json_valid(record)`;

/** A query over all sessions passes over a damaged record, which would otherwise fail it for everyone. */
export class SessionTable extends Table {
  get(id: SessionId): Session | undefined {
    return this.database.record("SELECT record FROM sessions WHERE id = ?", id);
  }

  save(session: Session, modifiedMs: number): void {
    this.database.run(
      `INSERT INTO sessions VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE
       SET listed = excluded.listed, modified_ms = excluded.modified_ms, record = excluded.record`,
      session.id,
      Number(session.listed),
      modifiedMs,
      JSON.stringify(session),
    );
    if (session.machine) {
      this.database.run("INSERT OR IGNORE INTO stand_ins VALUES (?, ?)", session.id, session.machine);
    }
  }

  remove(id: SessionId): void {
    this.database.run("DELETE FROM sessions WHERE id = ?", id);
  }

  removeUnlistedBefore(modifiedMs: number): void {
    this.database.run("DELETE FROM sessions WHERE listed = 0 AND modified_ms < ?", modifiedMs);
  }

  page(limit: number, after: ListPosition = { modifiedMs: Number.MAX_SAFE_INTEGER, id: "" }): Session[] {
    return this.database.records(
      `SELECT record FROM sessions WHERE listed = 1 AND json_valid(record) AND (modified_ms, id) < (?, ?)
       ORDER BY modified_ms DESC, id DESC LIMIT ?`,
      after.modifiedMs,
      after.id,
      limit,
    );
  }

  /** The time of the first in the list that is after `fromMs`, and no later than `toMs`. */
  latestMsBetween(fromMs: number, toMs: number): number | undefined {
    return this.database.value(
      "SELECT modified_ms FROM sessions WHERE listed = 1 AND modified_ms > ? AND modified_ms <= ? ORDER BY 1 DESC LIMIT 1",
      fromMs,
      toMs,
    );
  }

  /** Each listed session's title and default chat, newest first. */
  titles(): { chat: ChatId; title: string }[] {
    return this.database.records(
      `SELECT json_object('chat', record -> 'defaultChat', 'title', record -> '$.state.title') FROM sessions
       WHERE listed = 1 AND json_valid(record) ORDER BY modified_ms DESC`,
    );
  }

  /** The most recently used first. */
  projects(): string[] {
    return this.database.values(
      `SELECT record ->> 'project' FROM ${LISTED_HERE} GROUP BY 1 ORDER BY max(modified_ms) DESC`,
    );
  }

  listedIn(projects: string[]): SessionId[] {
    return this.database.values(
      `SELECT id FROM ${LISTED_HERE} AND record ->> 'project' IN (SELECT value FROM json_each(?))`,
      JSON.stringify(projects),
    );
  }

  /** Those for the sessions of one machine, or of all. */
  standIns(machine?: string): SessionId[] {
    return machine === undefined
      ? this.database.values("SELECT session_id FROM stand_ins")
      : this.database.values("SELECT session_id FROM stand_ins WHERE machine = ?", machine);
  }

  standInsOutside(project: string, remote: string): SessionId[] {
    return this.database.values(
      `SELECT id FROM stand_ins CROSS JOIN sessions ON id = session_id
       WHERE json_valid(record) AND record ->> 'remote' = ? AND record ->> 'project' != ?`,
      remote,
      project,
    );
  }

  /** Whether a session, or a chat that has moved, has one of these as its folder or its worktree. */
  anyWorksIn(folders: string[]): boolean {
    const isWanted = (table: string, path: string) =>
      this.database.value(
        `SELECT 1 FROM ${table} WHERE json_valid(record) AND record ->> '${path}' NOT NULL
         AND record ->> '${path}' IN (SELECT value FROM json_each(?)) LIMIT 1`,
        JSON.stringify(folders),
      ) !== undefined;
    return (
      ["cwd", "$.worktree.path"].some((path) => isWanted("sessions", path)) ||
      ["$.workspace.cwd", "$.workspace.worktree.path"].some((path) => isWanted("chats", path))
    );
  }

  count(): number {
    return this.database.value<number>("SELECT count(*) FROM sessions WHERE listed = 1") ?? 0;
  }
}
