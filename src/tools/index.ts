import type { Host, HostTools } from "../host/host.ts";
import { archiveChat } from "./archive-chat.ts";
import { askUser } from "./ask-user.ts";
import { cancelWork } from "./cancel-work.ts";
import { CHANGE_TOOLS } from "./changes/index.ts";
import { CLIENT_TOOLS } from "./client/index.ts";
import { createChat } from "./create-chat.ts";
import { createSession } from "./create-session.ts";
import { deleteSession } from "./delete-session.ts";
import { getCurrentSession } from "./get-current-session.ts";
import { getSessionContext } from "./get-session-context.ts";
import { listModels } from "./list-models.ts";
import { listSessions } from "./list-sessions.ts";
import { OUTSIDE_TOOLS } from "./outside.ts";
import { Pipeline } from "./pipeline.ts";
import { renameChat } from "./rename-chat.ts";
import { REVIEW_TOOLS } from "./review/index.ts";
import { searchSessions } from "./search-sessions.ts";
import { sendMessage } from "./send-message.ts";
import { waitFor } from "./wait-for.ts";
import { WORKSPACE_TOOLS } from "./workspaces/index.ts";

export function createTools(host: Host): HostTools {
  const tools = [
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
    askUser,
    ...WORKSPACE_TOOLS,
    ...CHANGE_TOOLS,
    ...REVIEW_TOOLS,
    ...CLIENT_TOOLS,
  ];
  return new Pipeline(host, tools, OUTSIDE_TOOLS);
}
