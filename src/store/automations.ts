import { type AutomationDefinition, isRunActive, type RunState, type SkippedRun } from "../protocol/automations.ts";
import type { TaskId } from "../protocol/identity.ts";
import { Table } from "./table.ts";

/** How far a schedule has got. */
export interface Cursor {
  /** When its triggers were last set or enabled. No time before counts, whatever the clock says later. */
  sinceMs: number;
  /** When its next time was worked out. */
  plannedMs: number;
  /** The stretches of its times that have been dealt with, earliest first. */
  done: { firstMs: number; lastMs: number }[];
}

export interface Automation {
  uri: string;
  definition: AutomationDefinition;
  createdAt: string;
  modifiedAt: string;
  cursor: Cursor;
  nextRunAt?: string;
  runCount: number;
  skipped?: SkippedRun;
}

export interface AutomationRun {
  id: TaskId;
  /** Of the request that started it by hand. */
  requestId?: string;
  state: RunState;
}

export class AutomationTable extends Table {
  get(uri: string): Automation | undefined {
    return this.database.record("SELECT record FROM automations WHERE uri = ?", uri);
  }

  /** Oldest first. */
  all(): Automation[] {
    return this.database.records("SELECT record FROM automations ORDER BY rowid");
  }

  count(): number {
    return this.database.value("SELECT count(*) FROM automations") ?? 0;
  }

  /** Those whose time has come, and those that were planned before the clock was set back. */
  due(nowMs: number): string[] {
    const sql = "SELECT uri FROM automations WHERE wake_ms <= ?1 OR (wake_ms IS NOT NULL AND planned_ms > ?1)";
    return this.database.values(sql, nowMs);
  }

  nextWakeMs(): number | undefined {
    return this.database.value<number | null>("SELECT min(wake_ms) FROM automations") ?? undefined;
  }

  save(automation: Automation, wakeMs: number | undefined): void {
    const sql = `INSERT INTO automations VALUES (?1, ?2, ?3, ?4)
      ON CONFLICT DO UPDATE SET planned_ms = ?2, wake_ms = ?3, record = ?4`;
    this.database.run(sql, automation.uri, automation.cursor.plannedMs, wakeMs ?? null, JSON.stringify(automation));
  }

  remove(uri: string): void {
    this.database.run("DELETE FROM automations WHERE uri = ?", uri);
  }
}

export class AutomationRunTable extends Table {
  get(id: string): AutomationRun | undefined {
    return this.database.record("SELECT record FROM automation_runs WHERE id = ?", id);
  }

  /** Newest first. */
  of(automation: string): AutomationRun[] {
    const sql = "SELECT record FROM automation_runs WHERE automation = ? ORDER BY rowid DESC";
    return this.database.records(sql, automation);
  }

  active(): AutomationRun[] {
    return this.database.records("SELECT record FROM automation_runs WHERE active");
  }

  save(run: AutomationRun): void {
    const sql =
      "INSERT INTO automation_runs VALUES (?1, ?2, ?3, ?4) ON CONFLICT DO UPDATE SET active = ?3, record = ?4";
    this.database.run(sql, run.id, run.state.automation, Number(isRunActive(run.state)), JSON.stringify(run));
  }

  remove(id: TaskId): void {
    this.database.run("DELETE FROM automation_runs WHERE id = ?", id);
  }
}
