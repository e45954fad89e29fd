import type { Database } from "./database.ts";

export abstract class Table {
  protected readonly database: Database;

  constructor(database: Database) {
    this.database = database;
  }
}
