import { archiveChat } from "./archive-chat.ts";
import { cancelWork } from "./cancel-work.ts";
import { createChat } from "./create-chat.ts";
import { createSession } from "./create-session.ts";
import { deleteSession } from "./delete-session.ts";
import { getCurrentSession } from "./get-current-session.ts";
import { getSessionContext } from "./get-session-context.ts";
import { listModels } from "./list-models.ts";
import { listSessions } from "./list-sessions.ts";
import { renameChat } from "./rename-chat.ts";
import { searchSessions } from "./search-sessions.ts";
import { sendMessage } from "./send-message.ts";
import type { HostTool } from "./tool.ts";
import { waitFor } from "./wait-for.ts";

/** Offered to hosted agents and to outside callers alike. */
export const SESSION_TOOLS: HostTool[] = [
  listSessions,
  getCurrentSession,
  createSession,
  createChat,
  sendMessage,
  getSessionContext,
  searchSessions,
  deleteSession,
  listModels,
  waitFor,
  cancelWork,
  archiveChat,
  renameChat,
];
