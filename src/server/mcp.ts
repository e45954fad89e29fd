// The host tools over MCP (stateless streamable HTTP), for a caller that the server has already identified.
import type { IncomingMessage, ServerResponse } from "node:http";
import { getRequestListener } from "@hono/node-server";
import { createMcpHandler, McpServer, type ServerContext } from "@modelcontextprotocol/server";
import packageJson from "../../package.json" with { type: "json" };
import type { ToolCaller } from "../host/host.ts";
import { MEGABYTE } from "../protocol/sizes.ts";

const MAX_BODY_BYTES = 4 * MEGABYTE;
/** Clients give up on a call after 60 seconds without progress. */
const PROGRESS_INTERVAL_MS = 20_000;

export async function serveMcp(request: IncomingMessage, response: ServerResponse, caller: ToolCaller): Promise<void> {
  const handler = createMcpHandler(() => toolServer(caller), {
    responseMode: "sse",
    maxRequestBodySize: MAX_BODY_BYTES,
  });
  const listener = getRequestListener((webRequest) => handler.fetch(webRequest), { overrideGlobalObjects: false });
  await listener(request, response);
}

function toolServer(caller: ToolCaller): McpServer {
  const mcp = new McpServer({ name: "hostler", version: packageJson.version });
  // Not `registerTool`, which validates the input: the host does that, in the same words for every agent.
  mcp.server.registerCapabilities({ tools: {} });
  mcp.server.setRequestHandler("tools/list", () => ({
    tools: caller.tools.map((tool) => ({ ...tool, inputSchema: { ...tool.inputSchema, type: "object" as const } })),
  }));
  mcp.server.setRequestHandler("tools/call", async ({ params }, context) => {
    const call = caller.callTool({ name: params.name, input: params.arguments ?? {} });
    const result = await reportingProgress(call, context);
    return { content: [{ type: "text", text: result.text }], isError: !result.ok };
  });
  return mcp;
}

async function reportingProgress<Result>(work: Promise<Result>, { mcpReq }: ServerContext): Promise<Result> {
  const progressToken = mcpReq._meta?.progressToken;
  if (progressToken === undefined) return work;

  let progress = 0;
  const timer = setInterval(() => {
    mcpReq
      .notify({ method: "notifications/progress", params: { progressToken, progress: ++progress } })
      // The client has gone. The call goes on, and the host ends it with its turn.
      .catch(() => clearInterval(timer));
  }, PROGRESS_INTERVAL_MS);
  try {
    return await work;
  } finally {
    clearInterval(timer);
  }
}
