// An adapter passes on much that its runtime said unchecked. This is where a wrong type or a wild number stops.
import * as z from "zod";
import type { AgentEvent, AgentFailure, ToolUse } from "../../agents/events.ts";
import { once } from "../../protocol/schemas/parse.ts";

/** Far above any true count, cost or wait, and low enough for sums of them to stay exact. */
const MAX_AMOUNT = 1e12;
const LAST_TIME_MS = Date.UTC(9999, 0);

const schema = once((): z.ZodType<AgentEvent> => {
  const id = z.string();
  const text = z.string().catch("");
  const maybe = <Value>(value: z.ZodType<Value>) => value.optional().catch(undefined);
  const amount = z.number().min(0).max(MAX_AMOUNT);
  const tokens = amount.transform(Math.round);
  const event = <const Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) =>
    z.object({ type: z.literal(type), eventId: maybe(id), ...shape });
  const subagentId = id.optional();
  const paths = z.array(z.string());

  const use: z.ZodType<ToolUse> = z.object({
    id,
    name: text,
    title: text,
    input: z.unknown().default({}),
    effect: z
      .discriminatedUnion("kind", [
        z.object({ kind: z.enum(["network", "other"]) }),
        z.object({ kind: z.literal("read"), paths: paths.optional(), searched: paths.optional() }),
        z.object({ kind: z.literal("write"), paths }),
        z.object({ kind: z.literal("command"), command: z.string() }),
      ])
      .catch({ kind: "other" }),
    edits: maybe(z.array(z.object({ path: z.string(), before: z.string(), after: z.string() }))),
    subagentId,
  });
  const failure: z.ZodType<AgentFailure> = z.object({
    kind: z.enum(["notInstalled", "signedOut", "rateLimited", "forgotten", "crashed", "failed"]).catch("failed"),
    message: z.string().catch("The agent failed without saying why."),
    resetsAtMs: maybe(z.number().min(0).max(LAST_TIME_MS)),
  });

  return z.discriminatedUnion("type", [
    event("text", { text, blockId: maybe(id), subagentId }),
    event("reasoning", { text, blockId: maybe(id), subagentId }),
    event("toolStarted", { use, subagentId }),
    event("toolEnded", { id, ok: z.boolean().catch(false), output: text, subagentId }),
    event("notice", { text: z.string(), subagentId }),
    event("handle", { handle: id }),
    event("turnStarted", {}),
    event("turnEnded", { failure: failure.optional(), checkpoint: maybe(id) }),
    event("usage", {
      inputTokens: tokens.catch(0),
      outputTokens: tokens.catch(0),
      cacheReadTokens: maybe(tokens),
      costUsd: maybe(amount),
      model: maybe(id),
    }),
    event("retrying", { reason: text, delayMs: maybe(amount) }),
    event("subagentStarted", { id, title: text, prompt: text }),
    event("subagentEnded", { id, ok: z.boolean().catch(false) }),
    event("backgroundStarted", { id, label: text, command: text }),
    event("backgroundEnded", { id }),
    event("loadedChanged", {}),
    event("exited", { failure }),
  ]);
});

const isIdOrAbsent = (value: unknown): boolean => value === undefined || typeof value === "string";

/** Nearly every event is one of these, and the schema would be a tenth of the cost of streaming. */
const isSoundText = (event: AgentEvent): boolean =>
  (event.type === "text" || event.type === "reasoning") &&
  typeof event.text === "string" &&
  isIdOrAbsent(event.eventId) &&
  isIdOrAbsent(event.blockId) &&
  isIdOrAbsent(event.subagentId);

/** Leaves out the details that make no sense, so that an end is never lost. Absent if nothing can be made of it. */
export const soundEvent = (event: AgentEvent): AgentEvent | undefined =>
  isSoundText(event) ? event : schema().safeParse(event).data;
