// The tools of an outside caller. It has no workspace to move, no clients and no comments, and asks its user itself.
import { archiveChat } from "./archive-chat.ts";
import { cancelWork } from "./cancel-work.ts";
import { CHANGE_TOOLS } from "./changes/index.ts";
import { createChat } from "./create-chat.ts";
import { createSession } from "./create-session.ts";
import { deleteSession } from "./delete-session.ts";
import { getCurrentSession } from "./get-current-session.ts";
import { getSessionContext } from "./get-session-context.ts";
import { listModels } from "./list-models.ts";
import { listSessions } from "./list-sessions.ts";
import { readMessages } from "./read-messages.ts";
import { renameChat } from "./rename-chat.ts";
import { searchSessions } from "./search-sessions.ts";
import { sendMessage } from "./send-message.ts";
import type { HostTool } from "./tool.ts";
import { WAITING, waitFor } from "./wait-for.ts";

export const OUTSIDE_TOOLS: HostTool[] = [
  listSessions,
  getCurrentSession,
  createSession,
  createChat,
  sendMessage,
  getSessionContext,
  searchSessions,
  deleteSession,
  listModels,
  { ...waitFor, description: `${WAITING} If you do not wait, read_messages will have a notice.` },
  readMessages,
  cancelWork,
  archiveChat,
  renameChat,
  ...CHANGE_TOOLS,
];
