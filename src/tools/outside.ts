// The tools of an outside caller. It has no workspace to move, no clients and no comments, and asks its user itself.
import { CHANGE_TOOLS } from "./changes/index.ts";
import { readMessages } from "./read-messages.ts";
import { SESSION_TOOLS } from "./session-tools.ts";
import type { HostTool } from "./tool.ts";
import { WAITING, waitFor } from "./wait-for.ts";

/** No notice starts a turn of its own, so it has to fetch them. */
const WAITING_OUTSIDE: HostTool[] = [
  { ...waitFor, description: `${WAITING} If you do not wait, read_messages will have a notice.` },
  readMessages,
];

export const OUTSIDE_TOOLS: HostTool[] = [
  ...SESSION_TOOLS.flatMap((tool) => (tool === waitFor ? WAITING_OUTSIDE : tool)),
  ...CHANGE_TOOLS,
];
