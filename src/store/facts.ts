import { Table } from "./table.ts";

/** Small values that belong to the host as a whole. */
export class FactTable extends Table {
  get<T>(key: string): T | undefined {
    return this.database.record("SELECT value FROM facts WHERE key = ?", key);
  }

  set(key: string, value: unknown): void {
    this.database.run("INSERT OR REPLACE INTO facts VALUES (?, ?)", key, JSON.stringify(value));
  }
}
