import { sep } from "node:path";
import type { Site } from "./records.ts";
import { Table } from "./table.ts";

export class SiteTable extends Table {
  get(path: string): Site | undefined {
    return this.database.record("SELECT record FROM sites WHERE path = ?", path);
  }

  /** The one whose worktree is this folder or holds it. */
  around(folder: string): Site | undefined {
    const paths = folder.split(sep).map((_, depth, names) => names.slice(0, depth + 1).join(sep));
    const sql = "SELECT record FROM sites WHERE path IN (SELECT value FROM json_each(?))";
    return this.database.record(sql, JSON.stringify(paths));
  }

  unsettled(): string[] {
    return this.database.values("SELECT path FROM sites WHERE unsettled");
  }

  onDisk(): string[] {
    return this.database.values(
      "SELECT path FROM sites WHERE json_valid(record) AND record ->> '$.phase.kind' != 'absent'",
    );
  }

  save(site: Site): void {
    const sql = "INSERT OR REPLACE INTO sites VALUES (?, ?, ?)";
    this.database.run(sql, site.worktree.path, Number(site.unsettled), JSON.stringify(site));
  }

  remove(path: string): void {
    this.database.run("DELETE FROM sites WHERE path = ?", path);
  }
}
