// What the host answers over plain HTTP, and to whom.
import type { IncomingMessage, ServerResponse } from "node:http";
import type { Services } from "./methods/handlers.ts";
import { HttpRefusal } from "./refusal.ts";

type Route = (request: IncomingMessage, response: ServerResponse) => void | Promise<void>;

export function createRouter({ gate, host }: Services): Route {
  const routes = new Map<string, Route>(
    Object.entries({
      "/healthz": (_, response) => reply(response, 200, "ok"),
      // A browser hides why a WebSocket was refused, so a page asks here.
      "/auth"(request, response) {
        gate.admit(request, 401);
        reply(response, 200, "ok");
      },
      async "/mcp"(request, response) {
        const principal = gate.admit(request);
        if (principal.kind !== "chat") {
          throw new HttpRefusal(403, "/mcp takes the token that the host gives to one chat's agent.");
        }
        const { serveMcp } = await import("./mcp.ts");
        await serveMcp(request, response, principal);
      },
    } satisfies Record<string, Route>),
  );

  let web: Route | undefined;
  return async (request, response) => {
    const [path = "/"] = (request.url ?? "/").split("?");
    const route = routes.get(path) ?? (web ??= (await import("./web.ts")).createWebListener(gate, host.log));
    await route(request, response);
  };
}

export function reply(response: ServerResponse, status: number, text: string): void {
  response.writeHead(status, { "content-type": "text/plain; charset=utf-8", "cache-control": "no-store" });
  response.end(`${text}\n`);
}
