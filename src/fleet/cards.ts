// What hosts tell each other of themselves and their sessions. Another host's word is checked like any input.
import * as z from "zod";
import type { Place } from "../host/fleet-route.ts";
import { Meta, type ParentInfo, type PermissionLevel } from "../protocol/extensions.ts";
import type { AgentId, ChatId } from "../protocol/identity.ts";
import { count, id, limits, permissionLevel, time, uri } from "../protocol/schemas/values.ts";
import { Status } from "../protocol/state.ts";
import type { Chat, Session } from "../store/records.ts";

/** With these, a card stays within one NATS message. */
export const MAX_TEXT = 300;
export const MAX_CHATS = 250;
export const MAX_MODELS = 400;

const text = z.string().max(MAX_TEXT);
const path = z.string().max(4096);
const agentId = id().transform((each) => each as AgentId);
export const chatId = id().transform((each) => each as ChatId);

export const modelCard = z.object({
  id: id(),
  transport: id().optional(),
  name: text,
  resolvesTo: id().optional(),
  isDefault: z.boolean().optional(),
  efforts: z.array(id()).optional(),
});

export const machineCard = z.object({
  labels: z.array(id()),
  level: permissionLevel(),
  defaultAgent: agentId,
  /** Those that can run. `models` is absent until the agent has been asked. */
  agents: z.array(z.object({ provider: agentId, displayName: text, models: z.array(modelCard).optional() })),
  projects: z.array(z.object({ name: text, path, remote: path.optional() })),
});
export type MachineCard = z.infer<typeof machineCard>;

/** The keys that lists show. One that does not fit is left out. */
export const shownMeta = z
  .object({
    [Meta.parent]: z
      .object({ session: uri(), chat: uri(), turnId: id(), task: id(), depth: count() })
      .optional()
      .catch(undefined),
    [Meta.spending]: z
      .object({ tokens: z.number(), costUsd: z.number(), costUnknown: z.boolean() })
      .optional()
      .catch(undefined),
    [Meta.limit]: z
      .object({ task: id(), limit: limits().keyof(), message: z.string().max(10_000) })
      .optional()
      .catch(undefined),
    [Meta.model]: id().optional().catch(undefined),
  })
  .optional();

const chatCard = z.object({
  uri: uri(),
  ancestors: z.array(chatId).max(MAX_CHATS),
  title: text,
  status: count(),
  modifiedAt: time(),
  activity: text.optional(),
  model: id().optional(),
  changes: z.object({ additions: count(), deletions: count(), files: count() }).optional(),
  interactivity: z.enum(["full", "read-only", "hidden"]).optional(),
  origin: z
    .discriminatedUnion("kind", [
      z.object({ kind: z.literal("user") }),
      z.object({ kind: z.literal("fork"), chat: uri(), turnId: id() }),
      z.object({ kind: z.literal("sideChat"), chat: uri(), turnId: id() }),
      z.object({ kind: z.literal("tool"), chat: uri(), toolCallId: z.string() }),
    ])
    .optional(),
  _meta: shownMeta,
});
export type ChatCard = z.infer<typeof chatCard>;

export const sessionCard = z.object({
  uri: uri(),
  agent: agentId,
  createdAt: time(),
  cwd: path,
  project: path,
  remote: path.optional(),
  title: text,
  status: count(),
  level: permissionLevel(),
  isolation: z.enum(["folder", "worktree"]),
  hasEdits: z.boolean().optional(),
  pullRequest: path.optional(),
  /** The default chat first. */
  chats: z.tuple([chatCard], chatCard).refine((chats) => chats.length <= MAX_CHATS),
  /** It has other chats than these. */
  isPartial: z.boolean().optional(),
  _meta: shownMeta,
});
export type SessionCard = z.infer<typeof sessionCard>;

export const isolationOf = ({ state }: Session): SessionCard["isolation"] =>
  state.config?.values.isolation === "worktree" ? "worktree" : "folder";

export interface PlannedSession {
  uri: string;
  /** The URI of its default chat. */
  chat: string;
  place: Place;
  title: string;
  level: PermissionLevel;
  isolation?: SessionCard["isolation"];
  parent?: { chat: Chat; info: ParentInfo };
  /** In ISO 8601. */
  now: string;
}

/** For a session that another machine is about to be asked for. */
export function newSessionCard(planned: PlannedSession): SessionCard {
  const { uri, chat, place, level, isolation = "folder", parent, now } = planned;
  const { agent, cwd, project, remote, model } = place;
  const ancestors = parent ? [...parent.chat.ancestors, parent.chat.id] : [];
  const common = { status: Status.idle, _meta: parent && { [Meta.parent]: parent.info } };
  return {
    ...common,
    uri,
    agent,
    createdAt: now,
    cwd,
    project,
    remote,
    title: planned.title.slice(0, MAX_TEXT),
    level,
    isolation,
    chats: [{ ...common, uri: chat, ancestors, title: "", modifiedAt: now, model: model?.id }],
  };
}
