import * as z from "zod";
import type { Action, ActionOf } from "../actions.ts";
import { invalid } from "../errors.ts";
import { type Builder, excerpt, once, parseWith } from "./parse.ts";
import {
  activeClient,
  contentRef,
  duration,
  flag,
  id,
  jsonObject,
  message,
  meta,
  string,
  text,
  time,
  uri,
} from "./values.ts";

type Fields<A> = A extends unknown ? Omit<A, "type"> : never;

export const fields = <Shape extends z.ZodRawShape>(shape: () => Shape) => once(() => z.object(shape()));

const configChange = () => ({ config: jsonObject(), replace: flag().optional() });
const directory = () => ({ directory: uri() });
const entry = () => ({ id: id() });
const pendingMessage = () => ({ kind: z.enum(["steering", "queued"]), id: id() });
const toolCall = () => ({ turnId: id(), toolCallId: id(), _meta: meta() });

const toolContent = once(() =>
  z.array(
    z.discriminatedUnion("type", [
      z.object({ type: z.literal("text"), text: string() }),
      z.object({ type: z.literal("embeddedResource"), data: string(), contentType: string() }),
      z.object({ type: z.literal("resource"), ...contentRef() }),
      z.object({
        type: z.literal("fileEdit"),
        before: jsonObject().optional(),
        after: jsonObject().optional(),
        diff: jsonObject().optional(),
      }),
      z.object({
        type: z.literal("terminal"),
        resource: uri(),
        title: string(),
        isPty: flag().optional(),
        result: jsonObject().optional(),
      }),
      z.object({
        type: z.literal("subagent"),
        resource: uri(),
        title: string(),
        agentName: string().optional(),
        description: string().optional(),
      }),
    ]),
  ),
);

const answer = once(() => {
  const freeformValues = z.array(string()).optional();
  const value = z.discriminatedUnion("kind", [
    z.object({ kind: z.literal("text"), value: string() }),
    z.object({ kind: z.literal("number"), value: z.number() }),
    z.object({ kind: z.literal("boolean"), value: flag() }),
    z.object({ kind: z.literal("selected"), value: string(), freeformValues }),
    z.object({ kind: z.literal("selected-many"), value: z.array(string()), freeformValues }),
  ]);
  return z.discriminatedUnion("state", [
    z.object({ state: z.enum(["draft", "submitted"]), value }),
    z.object({ state: z.literal("skipped"), freeformValues }),
  ]);
});

const confirmation = once(() => {
  const common = { ...toolCall(), selectedOptionId: id().optional() };
  return z.discriminatedUnion("approved", [
    z.object({
      ...common,
      approved: z.literal(true),
      confirmed: z.enum(["not-needed", "user-action", "setting"]),
      editedToolInput: string().optional(),
    }),
    z.object({
      ...common,
      approved: z.literal(false),
      reason: z.enum(["denied", "skipped"]),
      reasonMessage: text().optional(),
      userSuggestion: message().optional(),
    }),
  ]);
});

const SCHEMAS = {
  "root/configChanged": fields(configChange),

  "session/titleChanged": fields(() => ({ title: string() })),
  "session/isReadChanged": fields(() => ({ isRead: flag() })),
  "session/isArchivedChanged": fields(() => ({ isArchived: flag() })),
  "session/configChanged": fields(configChange),
  "session/activeClientSet": fields(() => ({ activeClient: activeClient() })),
  "session/activeClientRemoved": fields(() => ({ clientId: id() })),
  "session/workingDirectorySet": fields(directory),
  "session/workingDirectoryRemoved": fields(directory),
  "session/workingDirectoryReplaced": fields(() => ({ ...directory(), replacement: uri() })),
  "session/customizationToggled": fields(() => ({
    ...entry(),
    enablement: z.array(
      z.object({ kind: z.enum(["session", "workspace", "global"]), enabled: flag(), uri: uri().optional() }),
    ),
  })),
  "session/mcpServerStartRequested": fields(entry),
  "session/mcpServerStopRequested": fields(entry),
  "session/mcpServerBackgroundRequested": fields(entry),

  "chat/turnStarted": fields(() => ({
    turnId: id(),
    startedAt: time(),
    message: message(),
    queuedMessageId: id().optional(),
  })),
  "chat/turnCancelled": fields(() => ({ turnId: id(), duration: duration() })),
  "chat/turnResume": fields(() => ({ turnId: id() })),
  "chat/toolCallConfirmed": confirmation,
  "chat/toolCallContentChanged": fields(() => ({ ...toolCall(), content: toolContent() })),
  "chat/toolCallComplete": fields(() => ({
    ...toolCall(),
    result: z.object({
      success: flag(),
      pastTenseMessage: text(),
      content: toolContent().optional(),
      structuredContent: jsonObject().optional(),
      error: z.object({ message: string(), code: string().optional() }).optional(),
    }),
    requiresResultConfirmation: flag().optional(),
  })),
  "chat/toolCallResultConfirmed": fields(() => ({ ...toolCall(), approved: flag() })),
  "chat/inputAnswerChanged": fields(() => ({ requestId: id(), questionId: id(), answer: answer().optional() })),
  "chat/inputCompleted": fields(() => ({
    requestId: id(),
    response: z.enum(["accept", "decline", "cancel"]),
    answers: z.record(id(), answer()).optional(),
  })),
  "chat/pendingMessageSet": fields(() => ({ ...pendingMessage(), message: message() })),
  "chat/pendingMessageRemoved": fields(pendingMessage),
  "chat/queuedMessagesReordered": fields(() => ({ order: z.array(id()) })),
  "chat/draftChanged": fields(() => ({ draft: message().optional() })),
  "chat/truncated": fields(() => ({ turnId: id().optional() })),
  "chat/isReadChanged": fields(() => ({ isRead: flag() })),
  "chat/isArchivedChanged": fields(() => ({ isArchived: flag() })),
  "chat/workingDirectorySet": fields(directory),
  "chat/workingDirectoryRemoved": fields(directory),
} satisfies { [Type in Action["type"]]?: Builder<Fields<ActionOf<Type>>> };

/** The actions that a client may dispatch. */
export type ClientAction = ActionOf<keyof typeof SCHEMAS>;

const typed = once(() => z.object({ type: string() }));

/** Makes the parser for a set of actions from the schema of each one's fields. */
export function actionParser<A extends { type: string }>(schemas: {
  [Type in A["type"]]: Builder<Fields<Extract<A, { type: Type }>>>;
}): ((raw: unknown) => A) & { byType: ReadonlyMap<string, Builder<unknown>> } {
  const byType = new Map<string, Builder<unknown>>(Object.entries(schemas));
  const parse = (raw: unknown) => {
    const { type } = parseWith(typed, raw, "action");
    const schema = byType.get(type);
    if (!schema) throw invalid(`A client cannot dispatch "${excerpt(type)}" here: it is the host's alone, or unknown.`);
    return Object.assign({ type }, parseWith(schema, raw, type)) as A;
  };
  return Object.assign(parse, { byType });
}

export const parseClientAction = actionParser<ClientAction>(SCHEMAS);

const dispatch = once(() => z.object({ channel: uri(), clientSeq: z.number(), action: z.unknown().optional() }));

/** Leaves the action unread, so that a bad one can still be rejected to its sender. */
export function parseDispatch(raw: unknown): { channel: string; clientSeq: number; action: unknown } {
  const { channel, clientSeq, action } = parseWith(dispatch, raw, "params for dispatchAction");
  return { channel, clientSeq, action };
}
