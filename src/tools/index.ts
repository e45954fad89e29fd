import type { Host, HostTools } from "../host/host.ts";
import { askUser } from "./ask-user.ts";
import { getCommits } from "./changes/get-commits.ts";
import { CHANGE_TOOLS } from "./changes/index.ts";
import { CLIENT_TOOLS } from "./client/index.ts";
import { OUTSIDE_TOOLS } from "./outside.ts";
import { Pipeline } from "./pipeline.ts";
import { REVIEW_TOOLS } from "./review/index.ts";
import { SESSION_TOOLS } from "./session-tools.ts";
import { WORKSPACE_TOOLS } from "./workspaces/index.ts";

export function createTools(host: Host): HostTools {
  const tools = [
    ...SESSION_TOOLS,
    askUser,
    ...WORKSPACE_TOOLS,
    ...CHANGE_TOOLS,
    getCommits,
    ...REVIEW_TOOLS,
    ...CLIENT_TOOLS,
  ];
  return new Pipeline(host, tools, OUTSIDE_TOOLS);
}
