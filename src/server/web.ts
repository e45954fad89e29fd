// What a browser gets without a token: the web UI's files, and sign-in.
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { getRequestListener, type HttpBindings } from "@hono/node-server";
import { serveStatic } from "@hono/node-server/serve-static";
import { type Context, Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import type { Logger } from "pino";
import * as z from "zod";
import { MAX_DEVICE_NAME_LENGTH } from "../protocol/limits.ts";
import type { Gate } from "./gate.ts";
import { refusalFor } from "./refusal.ts";

const FOLDER = fileURLToPath(new URL("./web", import.meta.url));
const MAX_BODY_BYTES = 4096;
const PAIR_SHAPE = `Send the JSON {"code", "name"}, with a name of 1 to ${MAX_DEVICE_NAME_LENGTH} characters.`;
const NOT_FOUND = "Open / in a browser, or connect to it with a WebSocket to speak the Agent Host Protocol.";

const pairRequest = z.object({ code: z.string(), name: z.string().trim().min(1).max(MAX_DEVICE_NAME_LENGTH) });

/** `host` has passed the site's check, so it holds nothing that could add to the policy. */
const contentSecurityPolicy = (host: string): string =>
  [
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "img-src 'self' data: blob:",
    "font-src 'self'",
    // Before version 15.4, Safari's 'self' leaves out WebSockets. A policy cannot name an IPv6 address.
    host.startsWith("[") ? "connect-src 'self'" : `connect-src 'self' ws://${host} wss://${host}`,
    "manifest-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
  ].join("; ");

export function createWebListener(gate: Gate, log: Logger) {
  const app = new Hono<{ Bindings: HttpBindings }>();
  const files = serveStatic({ root: FOLDER, precompressed: true });
  const page = serveStatic({ path: join(FOLDER, "index.html"), precompressed: true });

  app.use(async (context, next) => {
    await next();
    context.header("content-security-policy", contentSecurityPolicy(context.req.header("host") ?? ""));
    context.header("cache-control", cachingOf(context));
    context.header("x-content-type-options", "nosniff");
    context.header("x-frame-options", "DENY");
    context.header("referrer-policy", "no-referrer");
    context.header("cross-origin-opener-policy", "same-origin");
    context.header("cross-origin-resource-policy", "same-origin");
  });
  const onError = (context: Context) => context.text(`The body may be at most ${MAX_BODY_BYTES} bytes.`, 413);
  app.post("/pair", bodyLimit({ maxSize: MAX_BODY_BYTES, onError }), async (context) => {
    const { data } = pairRequest.safeParse(await context.req.json().catch(() => undefined));
    if (!data) return context.text(PAIR_SHAPE, 400);
    return context.json({ token: gate.pair(context.env.incoming, data.code, data.name) });
  });
  app.get("*", files, (context, next) =>
    context.req.header("accept")?.includes("text/html") && !isAsset(context) ? page(context, next) : next(),
  );
  app.notFound((context) => context.text(NOT_FOUND, 404));
  app.onError((error) => {
    const { status, message } = refusalFor(error, log);
    return new Response(message, { status });
  });
  return getRequestListener(app.fetch, { overrideGlobalObjects: false });
}

const isAsset = ({ req }: Context): boolean => req.path.startsWith("/assets/");

function cachingOf(context: Context): string {
  if (context.req.method === "POST" || !context.res.ok) return "no-store";
  // An asset's name holds the hash of its content.
  return isAsset(context) ? "public, max-age=31536000, immutable" : "no-cache";
}
