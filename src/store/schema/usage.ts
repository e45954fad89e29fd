/** Midnight in every time zone falls on a quarter of an hour. */
export const USAGE_SLOT_MS = 15 * 60_000;

// It refers to no other table, since what was spent stays spent when its session is deleted.
export const USAGE_SCHEMA = `
  CREATE TABLE usage (
    slot_ms INTEGER NOT NULL,
    tree TEXT NOT NULL,
    project TEXT NOT NULL,
    agent TEXT NOT NULL,
    model TEXT NOT NULL,
    input_tokens REAL NOT NULL,
    output_tokens REAL NOT NULL,
    cache_read_tokens REAL NOT NULL,
    cost_usd REAL NOT NULL,
    cost_unknown INTEGER NOT NULL,
    PRIMARY KEY (slot_ms, tree, project, agent, model)
  ) STRICT, WITHOUT ROWID;

  -- Format 1 has usage only in its turns. A turn that a fork copied still has the path of the chat that ran it.
  WITH places AS MATERIALIZED (
    SELECT chats.id, root_id, sessions.record ->> 'agent' AS agent,
      coalesce(chats.record ->> '$.workspace.project', sessions.record ->> 'project') AS project,
      chats.record ->> '$.state.origin.kind' AS kind, chats.record ->> '$.model.id' AS model
    FROM chats JOIN sessions ON sessions.id = session_id
  )
  INSERT INTO usage
  SELECT coalesce(unixepoch(head ->> 'startedAt'), 0) * 1000 / ${USAGE_SLOT_MS} * ${USAGE_SLOT_MS}, root_id, project, agent,
    coalesce(head ->> '$.usage.model', head ->> '$.message.model.id', model, ''),
    total(head ->> '$.usage.inputTokens'), total(head ->> '$.usage.outputTokens'),
    total(head ->> '$.usage.cacheReadTokens'), total(head ->> '$.usage._meta."hostler.costUsd"'),
    max(head ->> '$.usage._meta."hostler.costUsd"' IS NULL)
  FROM places CROSS JOIN turns ON chat_id = places.id
  WHERE (kind IS NOT 'fork' OR origin ->> '$.cause.path[#-1]' = chat_id)
    -- A subagent's usage is in its parent's turn, and a turn that failed without any has cost nothing.
    AND (head ->> 'usage' NOT NULL OR (head ->> 'state' = 'complete' AND kind IS NOT 'tool'))
  GROUP BY 1, 2, 3, 4, 5;
  `;
