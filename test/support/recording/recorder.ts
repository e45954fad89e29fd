// A model server that passes requests on to another endpoint, and keeps what was said.
import { serveModel, wireAt, type ModelServer } from "../model/server.ts";
import type { ModelRequest } from "../model/wire.ts";
import { recordedRequest, scrub, type Exchange, type Places } from "./fixture.ts";

export interface Upstream {
  /** Put in front of each request's path, which starts with `/v1`. */
  url: string;
  /** Sent in place of the agent's dummy key, so that the agent never holds it. */
  key?: string;
  /** Asked for in place of the agent's model. */
  model?: string;
}

export interface Recorder extends ModelServer {
  exchanges: Exchange[];
}

export async function startRecorder(upstream: Upstream, places: Places): Promise<Recorder> {
  const exchanges: Exchange[] = [];
  const server = await serveModel(async (request) => {
    const response = await fetch(upstream.url.replace(/\/$/, "") + request.path, {
      method: "POST",
      headers: upstreamHeaders(request, upstream.key ?? request.key),
      body: JSON.stringify({ ...request.body, model: upstream.model ?? request.model }),
      // A redirect would carry the key to an address that nobody chose.
      redirect: "error",
    });
    const body = await response.text();
    if (response.ok) {
      const keys = [upstream.key, request.key].flatMap((key) => key || []);
      const reply = wireAt(request.path)!.readReply(request.body.stream ? eventsIn(body) : [JSON.parse(body)]);
      exchanges.push({ request: recordedRequest(request, places, keys), reply: scrub(reply, places, keys) });
    }
    return { status: response.status, contentType: response.headers.get("content-type") ?? "text/plain", body };
  });
  return { ...server, exchanges };
}

function upstreamHeaders({ headers }: ModelRequest, key: string | undefined): Record<string, string> {
  const kept = Object.entries(headers).filter(([name]) => /^(anthropic|openai)-/.test(name));
  const credential = "x-api-key" in headers ? { "x-api-key": key } : { authorization: `Bearer ${key}` };
  return { ...Object.fromEntries(kept), ...(key && credential), "content-type": "application/json" };
}

function eventsIn(stream: string): unknown[] {
  return [...stream.matchAll(/^data: ?(\{.*)$/gm)].map(([, data]) => JSON.parse(data!));
}
