import type { SessionId } from "../protocol/identity.ts";
import type { Database } from "./database.ts";
import { Table } from "./table.ts";

/** Records of one kind that belong to a session and go with it, such as its comments. */
export class DocumentTable<Document> extends Table {
  readonly #kind: string;

  constructor(database: Database, kind: string) {
    super(database);
    this.#kind = kind;
  }

  get(session: SessionId, key: string): Document | undefined {
    const sql = "SELECT record FROM documents WHERE session_id = ? AND kind = ? AND key = ?";
    return this.database.record(sql, session, this.#kind, key);
  }

  set(session: SessionId, key: string, document: Document): void {
    const sql = "INSERT INTO documents VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET record = excluded.record";
    this.database.run(sql, session, this.#kind, key, JSON.stringify(document));
  }

  remove(session: SessionId, key: string): void {
    this.database.run("DELETE FROM documents WHERE session_id = ? AND kind = ? AND key = ?", session, this.#kind, key);
  }
}
