// The HTTP side of a test model: a loopback server for three wire formats, with a journal.
import { EventEmitter, once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { anthropic } from "./anthropic.ts";
import { completions } from "./completions.ts";
import { responses } from "./responses.ts";
import type { ModelRequest, Reply, Wire } from "./wire.ts";

export interface Failure {
  status: number;
  message: string;
  retryAfterSeconds?: number;
  resetsAt?: number;
}

/** Another server's answer, to be passed on untouched. */
export interface Relayed {
  status: number;
  contentType: string;
  body: string;
}

/** Decides what a request gets. The request enters the journal when this first awaits. */
export type Responder = (request: ModelRequest) => Promise<Reply | Failure | Relayed>;

export interface ModelServer {
  /** The origin. Any path that ends as one of the three APIs does is served. */
  url: string;
  requests: ModelRequest[];
  /** The first request that matches, whether it has come or is yet to. */
  request(matches: (request: ModelRequest) => unknown): Promise<ModelRequest>;
  close(): Promise<void>;
}

const wires: Record<string, Wire> = { messages: anthropic, responses, completions };

const errorTypes: Record<number, string> = {
  400: "invalid_request_error",
  401: "authentication_error",
  429: "rate_limit_error",
};

export function wireAt(path: string): Wire | undefined {
  return wires[path.split("/").at(-1)!];
}

export async function serveModel(respond: Responder): Promise<ModelServer> {
  const requests: ModelRequest[] = [];
  const journal = new EventEmitter().setMaxListeners(0);

  async function handle(incoming: IncomingMessage, response: ServerResponse) {
    const path = incoming.url!.split("?")[0]!;
    const wire = incoming.method === "POST" && wireAt(path);
    if (!wire) return answerSideRequest(path, response);

    const body: any = await json(incoming);
    const { headers } = incoming;
    const key = (headers["x-api-key"] as string) ?? headers.authorization?.replace(/^Bearer /, "");
    const request = { path, model: body.model, key, headers, body, ...wire.read(body) };
    const answering = respond(request);
    requests.push(request);
    journal.emit("request");

    const answer = await answering;
    if ("body" in answer) response.writeHead(answer.status, { "content-type": answer.contentType }).end(answer.body);
    else if ("status" in answer) sendFailure(response, answer);
    else if (body.stream) await sendEvents(response, wire.stream(body.model, answer));
    else sendJson(response, 200, wire.whole(body.model, answer, await wholeText(answer)));
  }

  const server = createServer((incoming, response) => {
    handle(incoming, response).catch((error) => {
      if (response.headersSent) response.destroy();
      else sendFailure(response, { status: 400, message: `The test model failed: ${error.stack}` });
    });
  });
  // A runtime that reuses a connection just as the server drops it would see a failed request.
  server.keepAliveTimeout = 0;
  // Codex tries a WebSocket first, and falls back to HTTP at once only on this status.
  server.on("upgrade", (_, socket) => {
    socket.on("error", () => socket.destroy());
    socket.end("HTTP/1.1 426 Upgrade Required\r\nContent-Length: 0\r\n\r\n");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests,
    async request(matches) {
      for (let index = 0; ; index++) {
        if (index === requests.length) await once(journal, "request");
        if (matches(requests[index]!)) return requests[index]!;
      }
    },
    async close() {
      server.close().closeAllConnections();
      await once(server, "close");
    },
  };
}

function answerSideRequest(path: string, response: ServerResponse) {
  if (path.endsWith("/count_tokens")) sendJson(response, 200, { input_tokens: 10 });
  else sendFailure(response, { status: 404, message: `The test model has nothing at ${path}.` });
}

async function sendEvents(response: ServerResponse, events: AsyncIterable<any>) {
  response.writeHead(200, { "content-type": "text/event-stream" });
  for await (const event of events) {
    if (response.destroyed) return;
    const data = typeof event === "string" ? event : JSON.stringify(event);
    response.write(`${event.type ? `event: ${event.type}\n` : ""}data: ${data}\n\n`);
  }
  response.end();
}

function sendFailure(response: ServerResponse, { status, message, retryAfterSeconds, resetsAt }: Failure) {
  if (resetsAt !== undefined) return sendUsageLimit(response, message, resetsAt);
  if (retryAfterSeconds !== undefined) response.setHeader("retry-after", retryAfterSeconds);
  sendJson(response, status, { type: "error", error: { type: errorTypes[status] ?? "api_error", message } });
}

/** Says it in every vendor's way at once. */
function sendUsageLimit(response: ServerResponse, message: string, resetsAt: number) {
  const headers = {
    "retry-after": Math.round(resetsAt - Date.now() / 1000),
    "anthropic-ratelimit-unified-status": "rejected",
    "anthropic-ratelimit-unified-representative-claim": "five_hour",
    "anthropic-ratelimit-unified-reset": resetsAt,
    "x-codex-primary-used-percent": 100,
    "x-codex-primary-window-minutes": 300,
    "x-codex-primary-reset-at": resetsAt,
    "x-codex-secondary-used-percent": 40,
    "x-codex-secondary-window-minutes": 10_080,
    "x-codex-secondary-reset-at": resetsAt + 86_400,
  };
  for (const [name, value] of Object.entries(headers)) response.setHeader(name, value);
  sendJson(response, 429, { type: "error", error: { type: "usage_limit_reached", message, resets_at: resetsAt } });
}

function sendJson(response: ServerResponse, status: number, body: object) {
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
}

async function wholeText(reply: Reply): Promise<string> {
  let text = "";
  for await (const piece of reply.text) text += piece;
  return text;
}
