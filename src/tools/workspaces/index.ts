import type { HostTool } from "../tool.ts";

export const WORKSPACE_TOOLS: HostTool[] = [];
