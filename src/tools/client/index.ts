// Clients come and go, but a Codex chat keeps its first list of tools. So clients' tools are reached through these.
import type { HostTool } from "../tool.ts";
import { callClientTool } from "./call-client-tool.ts";
import { listClientTools } from "./list-client-tools.ts";
import { readClientResult } from "./read-client-result.ts";

export const CLIENT_TOOLS: HostTool[] = [listClientTools, callClientTool, readClientResult];
