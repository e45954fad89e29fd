import { AssignmentTable } from "./assignments.ts";
import { AutomationRunTable, AutomationTable } from "./automations.ts";
import { ChatTable } from "./chats.ts";
import { ContentTable } from "./contents.ts";
import { DamageTable } from "./damage.ts";
import type { Database } from "./database.ts";
import { DocumentTable } from "./documents.ts";
import { FactTable } from "./facts.ts";
import { InboxTable } from "./inbox.ts";
import { OutboxTable, WatchedTaskTable } from "./notifications.ts";
import { LetterTable } from "./letters.ts";
import { ReceiptTable } from "./receipts.ts";
import { ResumptionTable } from "./resumptions.ts";
import { SearchIndex } from "./search-index.ts";
import { SessionTable } from "./sessions.ts";
import { SiteTable } from "./sites.ts";
import { TaskTurnTable } from "./task-turns.ts";
import { TaskTable } from "./tasks.ts";
import { TurnTable } from "./turns.ts";
import { UsageTable } from "./usage.ts";

export function openStore(database: Database) {
  return {
    database,
    facts: new FactTable(database),
    sessions: new SessionTable(database),
    chats: new ChatTable(database),
    turns: new TurnTable(database),
    inbox: new InboxTable(database),
    letters: new LetterTable(database),
    receipts: new ReceiptTable(database),
    contents: new ContentTable(database),
    damage: new DamageTable(database),
    documents: <Document>(kind: string) => new DocumentTable<Document>(database, kind),
    sites: new SiteTable(database),
    tasks: new TaskTable(database),
    taskTurns: new TaskTurnTable(database),
    search: new SearchIndex(database),
    usage: new UsageTable(database),
    assignments: new AssignmentTable(database),
    automations: new AutomationTable(database),
    automationRuns: new AutomationRunTable(database),
    watchedTasks: new WatchedTaskTable(database),
    outbox: new OutboxTable(database),
    resumptions: new ResumptionTable(database),
  };
}

export type Store = ReturnType<typeof openStore>;
