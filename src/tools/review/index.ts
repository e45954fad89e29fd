import type { HostTool } from "../tool.ts";

export const REVIEW_TOOLS: HostTool[] = [];
