// An MCP server for the host tools, whichever transport carries it.
import { McpServer, type RequestId, type ServerContext } from "@modelcontextprotocol/server";
import packageJson from "../../package.json" with { type: "json" };
import type { HostToolCall, HostToolDefinition, HostToolResult } from "../agents/agent.ts";
import type { CallControls } from "../host/host.ts";

/** Clients give up on a call after 60 seconds without progress. */
const PROGRESS_INTERVAL_MS = 20_000;

export interface ToolSource {
  listTools(): Promise<HostToolDefinition[]>;
  callTool(call: HostToolCall, controls: CallControls & { id: RequestId }): Promise<HostToolResult>;
}

export function toolServer(source: ToolSource): McpServer {
  const mcp = new McpServer({ name: "hostler", version: packageJson.version });
  // Not `registerTool`, which validates the input: the host does that, in the same words for every agent.
  mcp.server.registerCapabilities({ tools: {} });
  mcp.server.setRequestHandler("tools/list", async () => ({
    tools: (await source.listTools()).map((tool) => ({
      ...tool,
      inputSchema: { ...tool.inputSchema, type: "object" as const },
    })),
  }));
  mcp.server.setRequestHandler("tools/call", async ({ params }, { mcpReq }) => {
    const onProgress = progressReporter(mcpReq);
    const timer = setInterval(onProgress, PROGRESS_INTERVAL_MS);
    try {
      const call = { name: params.name, input: params.arguments ?? {} };
      const { ok, text } = await source.callTool(call, { id: mcpReq.id, signal: mcpReq.signal, onProgress });
      return { content: [{ type: "text", text }], isError: !ok };
    } finally {
      clearInterval(timer);
    }
  });
  return mcp;
}

function progressReporter(request: ServerContext["mcpReq"]): (message?: string) => void {
  const progressToken = request._meta?.progressToken;
  let progress = 0;
  return (message) => {
    if (progressToken === undefined) return;
    const params = { progressToken, progress: ++progress, message };
    request.notify({ method: "notifications/progress", params }).catch(() => {
      // The client has gone, which ends the call too.
    });
  };
}
