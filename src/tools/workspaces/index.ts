import type { HostTool } from "../tool.ts";
import { isolateSession } from "./isolate-session.ts";
import { setWorkspace } from "./set-workspace.ts";

export const WORKSPACE_TOOLS: HostTool[] = [isolateSession, setWorkspace];
