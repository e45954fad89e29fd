import type { HostTool } from "../tool.ts";

export const CHANGE_TOOLS: HostTool[] = [];
