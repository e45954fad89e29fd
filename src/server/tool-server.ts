// An MCP server for the host tools, whichever transport carries it.
import {
  CLIENT_INFO_META_KEY,
  type Implementation,
  McpServer,
  type RequestId,
  type ServerContext,
} from "@modelcontextprotocol/server";
import packageJson from "../../package.json" with { type: "json" };
import type { HostToolCall, HostToolDefinition, HostToolResult } from "../agents/agent.ts";
import type { CallControls } from "../host/host.ts";
import { fieldsOf } from "../protocol/json.ts";

/** Clients give up on a call after 60 seconds without progress. */
const PROGRESS_INTERVAL_MS = 20_000;

export interface CallRequest extends CallControls {
  id: RequestId;
  clientName: string | undefined;
}

export interface ToolSource {
  listTools(clientName: string | undefined): Promise<HostToolDefinition[]>;
  callTool(call: HostToolCall, request: CallRequest): Promise<HostToolResult>;
}

export function toolServer(source: ToolSource): McpServer {
  const mcp = new McpServer({ name: "hostler", version: packageJson.version });
  // The 2026 protocol names the client in each request, and the earlier ones at the start.
  const clientOf = ({ envelope }: ServerContext["mcpReq"]) =>
    ((fieldsOf(envelope)[CLIENT_INFO_META_KEY] as Implementation | undefined) ?? mcp.server.getClientVersion())?.name;
  // Not `registerTool`, which validates the input: the host does that, in the same words for every agent.
  mcp.server.registerCapabilities({ tools: {} });
  mcp.server.setRequestHandler("tools/list", async (_, { mcpReq }) => ({
    tools: (await source.listTools(clientOf(mcpReq))).map((tool) => ({
      ...tool,
      inputSchema: { ...tool.inputSchema, type: "object" as const },
    })),
  }));
  mcp.server.setRequestHandler("tools/call", async ({ params }, { mcpReq }) => {
    const onProgress = progressReporter(mcpReq);
    const timer = setInterval(onProgress, PROGRESS_INTERVAL_MS);
    try {
      const call = { name: params.name, input: params.arguments ?? {} };
      const request = { id: mcpReq.id, clientName: clientOf(mcpReq), signal: mcpReq.signal, onProgress };
      const { ok, text } = await source.callTool(call, request);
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
