// What the host answers over plain HTTP, and to whom.
import type { IncomingMessage, ServerResponse } from "node:http";
import { once } from "../protocol/schemas/parse.ts";
import type { Services } from "./methods/handlers.ts";
import { HttpRefusal } from "./refusal.ts";

type Route = (request: IncomingMessage, response: ServerResponse) => Promise<void>;

const PERSON_AT_MCP = "/mcp takes a caller's token, which can approve nothing. Get one with `hostler mcp --http`.";
const RUNTIME_AT_MCP =
  "This process serves several chats, so the host cannot tell which one is calling. Use the host tools that you were given.";

export function createRouter(services: Services): Route {
  const { gate, host } = services;
  const mcp = once(async () => new (await import("./mcp.ts")).McpEndpoint());
  const web = once(async () => (await import("./web.ts")).createWebListener(gate, host.log));

  return async (request, response) => {
    switch (request.url?.split("?")[0]) {
      case "/healthz": {
        // The problem's message names a path, and this needs no token.
        const { problem } = host.health;
        return problem ? reply(response, 503, problem.kind) : reply(response, 200, "ok");
      }
      // A browser hides why a WebSocket was refused, so a page asks here.
      case "/auth":
        gate.admitPerson(request, 401);
        return reply(response, 200, "ok");
      case "/metrics": {
        gate.admitPerson(request);
        const { METRICS_TYPE, renderMetrics } = await import("./metrics.ts");
        return reply(response, 200, renderMetrics(services), METRICS_TYPE);
      }
      case "/mcp": {
        const principal = gate.admit(request);
        if (principal.kind === "chat") return (await mcp()).serve(request, response, principal);
        throw new HttpRefusal(403, principal.kind === "person" ? PERSON_AT_MCP : RUNTIME_AT_MCP);
      }
      default:
        return (await web())(request, response);
    }
  };
}

export function reply(
  response: ServerResponse,
  status: number,
  text: string,
  type = "text/plain; charset=utf-8",
): void {
  response.writeHead(status, { "content-type": type, "cache-control": "no-store" });
  response.end(`${text}\n`);
}
