/** What is waiting in `search_backlog`, in the order in which it is done. */
export const Errand = {
  remove: 0,
  refresh: 1,
  /** Refresh this turn, and then each one after it. */
  sweep: 2,
} as const;

const refresh = (chats: string, ordinal: string) =>
  `INSERT INTO search_backlog SELECT ${Errand.refresh}, id, ${ordinal} FROM chats WHERE ${chats} ON CONFLICT DO NOTHING`;

const sweep = (chats: string) =>
  `INSERT INTO search_backlog SELECT ${Errand.sweep}, id, 0 FROM chats WHERE ${chats} ON CONFLICT DO NOTHING`;

const remove = (chat: string, ordinal: string) =>
  `INSERT INTO search_backlog SELECT ${Errand.remove}, chat_id, ordinal FROM search_entries
   WHERE chat_id = ${chat} AND ordinal = ${ordinal} ON CONFLICT DO NOTHING`;

const changed = (path: string) =>
  `iif(json_valid(OLD.record), OLD.record ->> '${path}', NULL) IS NOT NEW.record ->> '${path}'`;

// The triggers only note what has changed, whoever wrote it, so a turn never waits for the index.
export const SEARCH_SCHEMA = `
  CREATE TABLE search_backlog (
    errand INTEGER NOT NULL,
    chat_id TEXT NOT NULL,
    ordinal INTEGER NOT NULL,
    PRIMARY KEY (errand, chat_id, ordinal)
  ) STRICT, WITHOUT ROWID;

  -- One for each turn. A chat's title is part of its entry 0, which may have no turn.
  CREATE TABLE search_entries (
    id INTEGER PRIMARY KEY,
    chat_id TEXT NOT NULL,
    ordinal INTEGER NOT NULL,
    UNIQUE (chat_id, ordinal)
  ) STRICT;

  -- The host splits and folds the words, so the tokenizer has only to split at spaces.
  CREATE VIRTUAL TABLE search_words USING fts5(
    title, message, reply, tool, tags, columnsize = 0, tokenize = "ascii tokenchars '!#&+-<=>|@'"
  );
  INSERT INTO search_words (search_words, rank) VALUES ('secure-delete', 1), ('automerge', 0);

  -- Each word of the index once. FTS5's own list has to be put together from all its segments.
  CREATE TABLE search_vocabulary (word TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;

  CREATE TRIGGER search_turn_added AFTER INSERT ON turns WHEN NOT NEW.running
  BEGIN ${refresh("id = NEW.chat_id", "NEW.ordinal")}; END;
  CREATE TRIGGER search_turn_changed AFTER UPDATE OF running, head ON turns
  BEGIN ${refresh("id = NEW.chat_id", "NEW.ordinal")}; END;
  CREATE TRIGGER search_turn_removed AFTER DELETE ON turns
  BEGIN ${remove("OLD.chat_id", "OLD.ordinal")}; END;

  CREATE TRIGGER search_chat_added AFTER INSERT ON chats
  BEGIN ${refresh("id = NEW.id", "0")}; END;
  CREATE TRIGGER search_chat_renamed AFTER UPDATE ON chats WHEN ${changed("$.state.title")}
  BEGIN ${refresh("id = NEW.id", "0")}; END;
  CREATE TRIGGER search_chat_moved AFTER UPDATE ON chats WHEN ${changed("$.workspace.project")}
  BEGIN ${sweep("id = NEW.id")}; END;
  CREATE TRIGGER search_chat_removed AFTER DELETE ON chats
  BEGIN ${remove("OLD.id", "0")}; END;

  CREATE TRIGGER search_session_renamed AFTER UPDATE ON sessions WHEN ${changed("$.state.title")}
  BEGIN ${refresh("session_id = NEW.id", "0")}; END;
  CREATE TRIGGER search_session_moved AFTER UPDATE ON sessions WHEN ${changed("$.project")}
  BEGIN ${sweep("session_id = NEW.id")}; END;

  ${sweep("true")};
  `;
