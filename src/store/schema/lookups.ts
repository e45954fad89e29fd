// These keep a look-up from reading every session or every waiting message. A query must spell its terms as they do.
export const LOOKUPS_SCHEMA = `
  CREATE INDEX sessions_by_folder ON sessions (record ->> 'cwd', record ->> 'project', listed, modified_ms, id)
  WHERE json_valid(record);
  CREATE INDEX sessions_by_worktree ON sessions (record ->> '$.worktree.path')
  WHERE json_valid(record) AND record ->> '$.worktree.path' NOT NULL;
  CREATE INDEX chats_by_folder ON chats (record ->> '$.workspace.cwd')
  WHERE json_valid(record) AND record ->> '$.workspace.cwd' NOT NULL;
  CREATE INDEX chats_by_worktree ON chats (record ->> '$.workspace.worktree.path')
  WHERE json_valid(record) AND record ->> '$.workspace.worktree.path' NOT NULL;

  CREATE INDEX inbox_in_order ON inbox (chat_id, position, octet_length(record));
  `;
