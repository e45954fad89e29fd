// The host tools over MCP (stateless streamable HTTP), for a caller that the server has already identified.
import type { IncomingMessage, ServerResponse } from "node:http";
import { getRequestListener } from "@hono/node-server";
import { createMcpHandler, type RequestId } from "@modelcontextprotocol/server";
import type { ToolCaller } from "../host/host.ts";
import { MEGABYTE } from "../protocol/sizes.ts";
import { toolServer } from "./tool-server.ts";

const MAX_BODY_BYTES = 4 * MEGABYTE;

interface OpenCall {
  /** What the request presented, which is all that ties a caller's requests together. */
  credential: string;
  id: RequestId;
  abort: AbortController;
}

export class McpEndpoint {
  /** Before the 2026 protocol, a client cancels a call by another request, and may leave the call's own open. */
  readonly #calls = new Set<OpenCall>();

  async serve(request: IncomingMessage, response: ServerResponse, caller: ToolCaller): Promise<void> {
    const credential = request.headers.authorization ?? request.url ?? "";
    const abort = new AbortController();
    response.once("close", () => abort.abort());

    const createServer = () => {
      const mcp = toolServer({
        listTools: async () => caller.tools,
        callTool: (call, { id, onProgress }) => {
          const open = { credential, id, abort };
          this.#calls.add(open);
          return caller.callTool(call, { signal: abort.signal, onProgress }).finally(() => this.#calls.delete(open));
        },
      });
      mcp.server.setNotificationHandler("notifications/cancelled", ({ params }) =>
        this.#cancel(credential, params.requestId),
      );
      return mcp;
    };
    const handler = createMcpHandler(createServer, { responseMode: "sse", maxRequestBodySize: MAX_BODY_BYTES });
    const listener = getRequestListener((webRequest) => handler.fetch(webRequest), { overrideGlobalObjects: false });
    await listener(request, response);
  }

  /** Two clients with one token number their calls alike. Then it is not known which is meant, and both go on. */
  #cancel(credential: string, id: RequestId | undefined): void {
    const [call, other] = [...this.#calls].filter((open) => open.credential === credential && open.id === id);
    if (!other) call?.abort.abort();
  }
}
