export const AUTOMATIONS_SCHEMA = `
  CREATE TABLE automations (
    uri TEXT PRIMARY KEY,
    planned_ms INTEGER NOT NULL,
    wake_ms INTEGER,
    record TEXT NOT NULL
  ) STRICT;

  -- A run's id is also that of its task, which exists from when the run starts until its chats are deleted.
  CREATE TABLE automation_runs (
    id TEXT PRIMARY KEY,
    automation TEXT NOT NULL REFERENCES automations ON DELETE CASCADE,
    active INTEGER NOT NULL,
    record TEXT NOT NULL
  ) STRICT;
  CREATE INDEX runs_by_automation ON automation_runs (automation);
  CREATE INDEX active_runs ON automation_runs (id) WHERE active;

  -- The tasks whose end has yet to be notified.
  CREATE TABLE watched_tasks (
    task_id TEXT PRIMARY KEY REFERENCES tasks ON DELETE CASCADE,
    told_needs TEXT NOT NULL
  ) STRICT;

  CREATE TABLE outbox (
    id TEXT PRIMARY KEY,
    target TEXT NOT NULL,
    chat_id TEXT REFERENCES chats ON DELETE CASCADE,
    record TEXT NOT NULL
  ) STRICT;

  CREATE TABLE resumptions (
    chat_id TEXT PRIMARY KEY REFERENCES chats ON DELETE CASCADE,
    record TEXT NOT NULL
  ) STRICT;
  `;
