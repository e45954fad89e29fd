import type { Store } from "../../store/store.ts";

const QUERY = `
  WITH wanted AS (SELECT value FROM json_each(?))
  SELECT EXISTS (
    SELECT 1 FROM sessions WHERE record ->> '$.cwd' IN wanted OR record ->> '$.worktree.path' IN wanted
  ) OR EXISTS (
    SELECT 1 FROM chats WHERE record ->> '$.workspace.cwd' IN wanted OR record ->> '$.workspace.worktree.path' IN wanted
  )`;

/** Whether a session, or a chat that has moved, has one of these as its folder or its worktree. */
export const anyWorksIn = (store: Store, folders: string[]): boolean =>
  store.database.value(QUERY, JSON.stringify(folders)) === 1;
