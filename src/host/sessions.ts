// The life of a session.
import { randomUUID } from "node:crypto";
import { pathToFileURL } from "node:url";
import { ErrorCode, invalid, ProtocolError } from "../protocol/errors.ts";
import { Meta } from "../protocol/extensions.ts";
import { type AgentId, type ChatId, chatUri, parseTarget } from "../protocol/identity.ts";
import { type JsonObject, type SessionState, Status } from "../protocol/state.ts";
import type { Chat, Session, WorktreePlan } from "../store/records.ts";
import { addChat, disposeChat, type NewChat, parentInfo } from "./chats.ts";
import { timestamp } from "./clock.ts";
import { projectOf } from "./folders.ts";
import type { Host } from "./host.ts";
import { configValues, firstMove, type Placement } from "./session-config.ts";
import { isIdTaken } from "./targets.ts";
import { projectInfo } from "./worktrees/relocate.ts";

export interface NewSession extends Placement, Pick<NewChat, "parent" | "by"> {
  uri: string;
  agent: AgentId;
  config?: JsonObject;
  /** In place of the one that `config` may ask for. */
  worktree?: WorktreePlan;
  title?: string;
  origin?: SessionState["origin"];
  /** The id of its default chat, if another machine has chosen it. */
  chat?: ChatId;
  /** It stands for an outside caller, so `agent` is only a label. */
  isOutside?: boolean;
}

/** Returns its default chat. It starts no process, and makes nothing on disk. */
export function createSession(host: Host, wanted: NewSession): Chat {
  const { uri, agent, cwd, config, worktree, title = "", parent, by, isOutside } = wanted;
  const { ledger } = host;
  const target = parseTarget(uri);
  if (target?.kind !== "session") throw invalid(`A session's channel has the form ahp-session:/<uuid>, unlike ${uri}.`);
  if (isIdTaken(host, target.session)) {
    throw new ProtocolError(ErrorCode.sessionAlreadyExists, `${uri} already exists.`);
  }
  if (!isOutside) host.catalog.agent(agent);
  const values = configValues(wanted, config);
  const move = worktree ? { cwd, worktree } : firstMove(host, wanted, config);

  const defaultChat = wanted.chat ?? (randomUUID() as ChatId);
  const project = projectOf(cwd);
  return ledger.transact(() => {
    ledger.addSession({
      id: target.session,
      uri,
      agent,
      cwd,
      project,
      createdAt: timestamp(host.clock),
      defaultChat,
      listed: false,
      allowed: [],
      move,
      state: {
        provider: agent,
        title,
        status: Status.idle,
        lifecycle: "creating",
        origin: wanted.origin,
        project: projectInfo(project),
        workingDirectories: [pathToFileURL(cwd).href],
        chats: [],
        defaultChat: chatUri(defaultChat),
        activeClients: [],
        // Snapshots supply the schema, so that a stored session always has today's.
        config: { schema: { type: "object", properties: {} }, values },
        _meta: parent && { [Meta.parent]: parentInfo(host, parent, by) },
      },
    });
    const interactivity = isOutside ? "read-only" : undefined;
    const chat = addChat(host, { uri: chatUri(defaultChat), sessionId: target.session, parent, by, interactivity });
    ledger.applyToSession(target.session, { type: "session/ready" });
    return chat;
  });
}

/** The sessions that its agents created are kept. */
export function disposeSession(host: Host, session: Session): void {
  host.ledger.transact(() => {
    for (const id of host.store.chats.inSession(session.id)) disposeChat(host, id);
    for (const feature of host.features) feature.removingSession?.(session);
    host.ledger.removeSession(session.id);
  });
}
