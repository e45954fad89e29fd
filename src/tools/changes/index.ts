import type { HostTool } from "../tool.ts";
import { getChanges } from "./get-changes.ts";
import { mergeSession } from "./merge-session.ts";

export const CHANGE_TOOLS: HostTool[] = [getChanges, mergeSession];
