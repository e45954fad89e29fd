// Text from people and agents is stored only as JSON or BLOB: the driver cuts a bound string at a NUL.
export const CORE_SCHEMA = `
  CREATE TABLE facts (key TEXT PRIMARY KEY, value TEXT NOT NULL) STRICT, WITHOUT ROWID;

  CREATE TABLE sessions (
    id TEXT PRIMARY KEY,
    listed INTEGER NOT NULL,
    modified_ms INTEGER NOT NULL,
    record TEXT NOT NULL
  ) STRICT;
  CREATE INDEX sessions_by_recency ON sessions (listed, modified_ms, id);

  CREATE TABLE chats (
    id TEXT PRIMARY KEY,
    session_id TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE DEFERRABLE INITIALLY DEFERRED,
    root_id TEXT NOT NULL,
    has_background_work INTEGER NOT NULL,
    record TEXT NOT NULL
  ) STRICT;
  CREATE INDEX chats_by_session ON chats (session_id);
  CREATE INDEX chats_by_root ON chats (root_id);
  CREATE INDEX chats_with_background_work ON chats (id) WHERE has_background_work;

  CREATE TABLE turns (
    chat_id TEXT NOT NULL REFERENCES chats ON DELETE CASCADE,
    ordinal INTEGER NOT NULL,
    id TEXT NOT NULL,
    running INTEGER NOT NULL,
    task_id TEXT NOT NULL,
    origin TEXT NOT NULL,
    checkpoint TEXT,
    head TEXT NOT NULL,
    PRIMARY KEY (chat_id, ordinal),
    UNIQUE (chat_id, id)
  ) STRICT;
  CREATE INDEX running_turns ON turns (task_id, chat_id) WHERE running;

  CREATE TABLE parts (
    chat_id TEXT NOT NULL,
    ordinal INTEGER NOT NULL,
    position INTEGER NOT NULL,
    part TEXT NOT NULL,
    PRIMARY KEY (chat_id, ordinal, position),
    FOREIGN KEY (chat_id, ordinal) REFERENCES turns ON DELETE CASCADE
  ) STRICT;

  -- The actions of running turns. When a turn ends they are folded into its parts.
  CREATE TABLE journal (
    chat_id TEXT NOT NULL REFERENCES chats ON DELETE CASCADE,
    at_ms INTEGER NOT NULL,
    action TEXT NOT NULL
  ) STRICT;
  CREATE INDEX journal_by_chat ON journal (chat_id);

  CREATE TABLE inbox (
    chat_id TEXT NOT NULL REFERENCES chats ON DELETE CASCADE,
    id TEXT NOT NULL,
    position INTEGER NOT NULL,
    task_id TEXT NOT NULL,
    record TEXT NOT NULL,
    UNIQUE (chat_id, id)
  ) STRICT;
  CREATE INDEX inbox_by_task ON inbox (task_id);

  -- What has been done once and must not be done again.
  CREATE TABLE receipts (
    chat_id TEXT NOT NULL REFERENCES chats ON DELETE CASCADE,
    key TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (chat_id, key)
  ) STRICT, WITHOUT ROWID;

  CREATE TABLE contents (
    uri TEXT PRIMARY KEY,
    session_id TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    content_type TEXT NOT NULL,
    data BLOB NOT NULL
  ) STRICT;
  CREATE INDEX contents_by_session ON contents (session_id);

  CREATE TABLE documents (
    session_id TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    kind TEXT NOT NULL,
    key TEXT NOT NULL,
    record TEXT NOT NULL,
    UNIQUE (session_id, kind, key)
  ) STRICT;

  CREATE TABLE sites (path TEXT PRIMARY KEY, unsettled INTEGER NOT NULL, record TEXT NOT NULL) STRICT;
  CREATE INDEX unsettled_sites ON sites (path) WHERE unsettled;

  CREATE TABLE tasks (id TEXT PRIMARY KEY, record TEXT NOT NULL) STRICT;

  CREATE TABLE task_members (
    task_id TEXT NOT NULL REFERENCES tasks,
    chat_id TEXT NOT NULL REFERENCES chats ON DELETE CASCADE,
    record TEXT NOT NULL,
    UNIQUE (task_id, chat_id)
  ) STRICT;
  CREATE INDEX task_members_by_chat ON task_members (chat_id);
  CREATE TRIGGER forget_empty_task AFTER DELETE ON task_members
  WHEN NOT EXISTS (SELECT 1 FROM task_members WHERE task_id = OLD.task_id)
  BEGIN DELETE FROM tasks WHERE id = OLD.task_id; END;

  CREATE TABLE assignments (
    id TEXT PRIMARY KEY,
    task_id TEXT NOT NULL,
    from_chat TEXT NOT NULL REFERENCES chats ON DELETE CASCADE,
    to_chat TEXT NOT NULL REFERENCES chats ON DELETE CASCADE,
    state TEXT NOT NULL,
    record TEXT NOT NULL
  ) STRICT;
  CREATE INDEX assignments_by_task ON assignments (task_id, state);
  CREATE INDEX assignments_by_giver ON assignments (from_chat, state);
  CREATE INDEX assignments_by_taker ON assignments (to_chat);
  CREATE INDEX open_assignments ON assignments (to_chat) WHERE state = 'open';
  `;
