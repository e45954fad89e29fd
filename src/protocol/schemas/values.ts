// The values that requests and actions share.
import * as z from "zod";
import { PERMISSION_LEVELS } from "../extensions.ts";
import { PRINTABLE } from "../identity.ts";
import { fitsDepth, isJsonObject } from "../json.ts";
import { MAX_ID_LENGTH, MAX_JSON_DEPTH, MAX_URI_LENGTH } from "../limits.ts";
import type { JsonObject } from "../state.ts";
import { once } from "./parse.ts";

/** About 300 years. Added to any four-digit year, it still gives a valid date. */
const MAX_DURATION_MS = 1e13;

const printable = (maxLength: number) =>
  z
    .string()
    .min(1, "must not be empty")
    .max(maxLength, `must be at most ${maxLength} characters`)
    .regex(PRINTABLE, "must not hold control characters or half of a surrogate pair");

export const id = once(() => printable(MAX_ID_LENGTH));
export const uri = once(() => printable(MAX_URI_LENGTH));
export const string = once(() => z.string());
export const flag = once(() => z.boolean());
export const count = once(() => z.int().min(0));
export const duration = once(() => z.number().max(MAX_DURATION_MS, "is too long for a number of milliseconds"));
export const permissionLevel = once(() => z.enum(PERMISSION_LEVELS));

export const time = once(() =>
  z.iso.datetime({ offset: true, error: "must be an ISO 8601 time such as 2030-01-31T09:30:00Z" }),
);

export const text = once(() =>
  z.union([string(), z.object({ markdown: string() })], "must be a string or { markdown }"),
);

export const jsonObject = once(() =>
  z
    .custom<JsonObject>(isJsonObject, { error: "must be an object" })
    .refine((value) => fitsDepth(value), `must not nest deeper than ${MAX_JSON_DEPTH} levels`),
);

export const meta = once(() => jsonObject().optional());

export const contentRef = () => ({
  uri: uri(),
  sizeHint: count().optional(),
  contentType: string().optional(),
  nonce: string().optional(),
});

const attachment = () => {
  const position = z.object({ line: count(), character: count() });
  const range = z.object({ start: position, end: position });
  const selection = z.object({ range }).optional();
  const common = { label: string(), displayKind: string().optional(), range: range.optional(), _meta: meta() };
  return z.discriminatedUnion("type", [
    z.object({ ...common, type: z.literal("simple"), modelRepresentation: string().optional() }),
    z.object({ ...common, type: z.literal("embeddedResource"), data: string(), contentType: string(), selection }),
    z.object({ ...common, type: z.literal("resource"), ...contentRef(), selection }),
    z.object({ ...common, type: z.literal("annotations"), resource: uri(), annotationIds: z.array(id()).optional() }),
    z.object({ ...common, type: z.literal("chat"), resource: uri(), endTurn: id().optional() }),
  ]);
};

export const message = once(() =>
  z.object({
    text: string(),
    origin: z.object({ kind: z.enum(["user", "agent", "tool", "automation", "systemNotification"]) }),
    // Few messages have any, so their schema waits for the first that does.
    attachments: z.array(z.lazy(attachment)).optional(),
    model: z.object({ id: id(), config: jsonObject().optional() }).optional(),
    agent: z.object({ uri: uri() }).optional(),
    _meta: meta(),
  }),
);

export const activeClient = once(() =>
  z.object({
    clientId: id(),
    displayName: string().optional(),
    tools: z.array(
      z.object({
        name: id(),
        title: string().optional(),
        description: string().optional(),
        inputSchema: jsonObject().optional(),
        outputSchema: jsonObject().optional(),
        annotations: jsonObject().optional(),
        _meta: meta(),
      }),
    ),
    customizations: z.array(jsonObject()).optional(),
  }),
);

/** Strict, because a misspelt cap that was ignored would leave a task uncapped. */
export const limits = once(() =>
  z
    .strictObject({
      depth: count(),
      created: count(),
      running: z.int().positive(),
      messages: count(),
      visits: z.int().positive(),
      tokens: z.int().positive(),
      costUsd: z.number().positive(),
      seconds: z.number().positive(),
    })
    .partial(),
);

export const taskTerms = once(() =>
  z.object({
    limits: limits().optional(),
    allowDelegation: flag().optional(),
    grantLevel: permissionLevel().optional(),
  }),
);
