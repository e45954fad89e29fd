import { Table } from "./table.ts";

export interface Letter {
  /** Rises with each letter that a host writes. */
  seq: number;
  kind: string;
  body: unknown;
}

/** The outbox of letters for other machines. */
export class LetterTable extends Table {
  add(machine: string, letter: Letter): void {
    this.database.run("INSERT INTO letters VALUES (?, ?, ?)", machine, letter.seq, JSON.stringify(letter));
  }

  /** Oldest first. */
  after(machine: string, seq: number, limit: number): Letter[] {
    const sql = "SELECT letter FROM letters WHERE machine = ? AND seq > ? ORDER BY seq LIMIT ?";
    return this.database.records(sql, machine, seq, limit);
  }

  count(machine: string): number {
    return this.database.value<number>("SELECT count(*) FROM letters WHERE machine = ?", machine) ?? 0;
  }

  machines(): string[] {
    return this.database.values("SELECT DISTINCT machine FROM letters");
  }

  removeThrough(machine: string, seq: number): void {
    this.database.run("DELETE FROM letters WHERE machine = ? AND seq <= ?", machine, seq);
  }
}
