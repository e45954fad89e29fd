// What hosts write to each other about delegated work. Amounts are changes, since each letter is handled exactly once.
import * as z from "zod";
import { CHAT_PHASES } from "../../protocol/extensions.ts";
import type { TaskId } from "../../protocol/identity.ts";
import { count, id, jsonObject, permissionLevel, time, uri } from "../../protocol/schemas/values.ts";
import { chatId, sessionCard } from "../cards.ts";
import { objectId } from "../relay/wire.ts";

/** More than a notice or a wait's result can quote. */
export const MAX_OUTCOME_TEXT = 12_000;

const taskId = id().transform((each) => each as TaskId);
const machine = z.string().regex(/^[\w-]{1,64}$/);
const amount = z.number().min(0);
const resource = z.enum(["created", "messages", "running", "tokens", "costUsd"]);
const amounts = z.record(resource, z.number());
const phase = z.enum(CHAT_PHASES);
const spending = z.object({ tokens: amount, costUsd: amount, costUnknown: z.boolean() });
const taskState = z.enum(["active", "paused", "stopped"]);

const limits = z.object({
  depth: count(),
  created: count(),
  running: count(),
  messages: count(),
  visits: count(),
  tokens: amount.optional(),
  costUsd: amount.optional(),
  seconds: amount.optional(),
});
const limitReached = z.object({ task: id(), limit: limits.keyof(), message: z.string().max(4000) });

const terms = z.object({
  task: taskId,
  home: machine,
  root: chatId,
  round: count(),
  orders: z.object({
    state: taskState,
    startedAt: time().optional(),
    limits,
    allowDelegation: z.boolean(),
    grantLevel: permissionLevel().optional(),
    limitReached: limitReached.optional(),
  }),
  /** Only the home gives one. */
  grant: z.object({ amounts, recalled: z.array(resource), exhausted: z.array(resource) }).optional(),
});
export type Terms = z.infer<typeof terms>;
export const TERMS = { name: "terms", body: terms };

const work = z.object({
  id: id(),
  /** The giver's session, of which it is the last chat. */
  giver: sessionCard,
  from: chatId,
  turnId: id(),
  to: chatId,
  /** For a session that is yet to be created. */
  create: z
    .object({
      uri: uri(),
      agent: sessionCard.shape.agent,
      cwd: sessionCard.shape.cwd,
      title: sessionCard.shape.title,
      level: permissionLevel(),
      isolation: sessionCard.shape.isolation,
      model: z.object({ id: id(), config: jsonObject().optional() }).optional(),
      /** What its worktree starts with, if not this machine's last commit. */
      start: z.object({ head: objectId, commit: objectId }).optional(),
    })
    .optional(),
  kind: z.enum(["queued", "steering"]),
  text: z.string(),
  notify: z.boolean(),
  path: z.array(chatId).min(2),
  /** The highest level at which the giver's guards, or its person, let this message run. */
  ceiling: permissionLevel(),
  terms,
});
export type Work = z.infer<typeof work>;
export const WORK = { name: "work", body: work };

export const TAKE_BACK = { name: "takeBack", body: z.object({ id: id(), chat: chatId }) };

export const CALL_OFF = {
  name: "callOff",
  body: z.object({ top: chatId, which: z.union([z.object({ task: taskId }), z.object({ branch: z.array(chatId) })]) }),
};

const ending = z.union([
  z.object({ phase: z.literal("deleted") }),
  z.object({
    phase,
    text: z.string().max(MAX_OUTCOME_TEXT),
    error: z.string().max(MAX_OUTCOME_TEXT).optional(),
    earlierFailures: count(),
  }),
]);

export const ENDED = { name: "ended", body: z.object({ id: id(), ending: ending.optional() }) };

export const STANDING = {
  name: "standing",
  body: z.object({
    chat: chatId,
    standing: z.object({ needsPerson: z.boolean(), heldBack: z.array(id()), awaits: z.array(chatId) }).optional(),
  }),
};

const watch = z.object({ id: id(), caller: chatId, chat: chatId, task: taskId });
export type Watch = z.infer<typeof watch>;
export const WATCH = { name: "watch", body: watch };
export const UNWATCH = { name: "unwatch", body: id() };
export const FINISHED = { name: "finished", body: z.object({ id: id(), ending }) };

const account = z.object({
  task: taskId,
  round: count(),
  isQuiet: z.boolean(),
  wants: z.array(resource),
  /** What has happened on that machine that the orders do not know of. */
  dissent: z.object({ state: taskState, limitReached: limitReached.optional() }).optional(),
  costUnknown: z.boolean(),
  spent: amounts,
  returned: amounts,
  traffic: z.array(z.object({ from: machine, to: machine, count: z.int() })),
  /** Those that have changed. The card comes with a chat's first mention. */
  members: z.array(z.object({ chatId, broughtBy: chatId.optional(), phase, spending, card: sessionCard.optional() })),
});
export type Account = z.infer<typeof account>;
export const ACCOUNT = { name: "account", body: account };

/** The sender has deleted all that it had of the task. */
export const RESIGN = { name: "resign", body: taskId };

export const TIMELINE = {
  name: "timeline",
  body: taskId,
  result: z.array(
    z.object({
      kind: z.enum(["message", "steer", "queued", "ending"]),
      at: time().optional(),
      sender: z.object({ kind: z.enum(["person", "chat", "host", "runtime"]), chat: uri().optional() }),
      chat: uri(),
      text: z.string().max(1000),
      phase: phase.optional(),
    }),
  ),
};
