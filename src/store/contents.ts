import type { SessionId } from "../protocol/identity.ts";
import { Table } from "./table.ts";

export interface StoredContent {
  contentType: string;
  data: Uint8Array;
}

/** Content too large to travel inside state. It lasts as long as its session. */
export class ContentTable extends Table {
  get(uri: string): StoredContent | undefined {
    const sql = "SELECT content_type AS contentType, data FROM contents WHERE uri = ?";
    return this.database.rows<StoredContent>(sql, uri)[0];
  }

  sessionOf(uri: string): SessionId | undefined {
    return this.database.value<SessionId>("SELECT session_id FROM contents WHERE uri = ?", uri);
  }

  add(uri: string, session: SessionId, { contentType, data }: StoredContent): void {
    this.database.run("INSERT INTO contents VALUES (?, ?, ?, ?)", uri, session, contentType, data);
  }
}
