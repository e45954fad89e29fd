// The life of a session.
import { randomUUID } from "node:crypto";
import { basename } from "node:path";
import { pathToFileURL } from "node:url";
import { ErrorCode, invalid, ProtocolError } from "../protocol/errors.ts";
import { Meta } from "../protocol/extensions.ts";
import { type AgentId, type ChatId, chatUri, parseTarget } from "../protocol/identity.ts";
import { type JsonObject, Status } from "../protocol/state.ts";
import type { Chat, Session } from "../store/records.ts";
import { addChat, disposeChat, parentInfo } from "./chats.ts";
import { timestamp } from "./clock.ts";
import { projectOf } from "./folders.ts";
import type { Host } from "./host.ts";
import { checkSessionConfig, resolveSessionConfig } from "./session-config.ts";
import { isIdTaken } from "./targets.ts";

export interface NewSession {
  uri: string;
  agent: AgentId;
  cwd: string;
  config?: JsonObject;
  title?: string;
  /** The chat whose agent is creating it. */
  parent?: Chat;
}

/** Returns its default chat. No process starts until the first message. */
export function createSession(host: Host, { uri, agent, cwd, config, title = "", parent }: NewSession): Chat {
  const { ledger } = host;
  const target = parseTarget(uri);
  if (target?.kind !== "session") throw invalid(`A session's channel has the form ahp-session:/<uuid>, unlike ${uri}.`);
  if (isIdTaken(host, target.session))
    throw new ProtocolError(ErrorCode.sessionAlreadyExists, `${uri} already exists.`);
  host.catalog.agent(agent);
  checkSessionConfig(config);

  const defaultChat = randomUUID() as ChatId;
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
      state: {
        provider: agent,
        title,
        status: Status.idle,
        lifecycle: "creating",
        project: { uri: pathToFileURL(project).href, displayName: basename(project) },
        workingDirectories: [pathToFileURL(cwd).href],
        chats: [],
        defaultChat: chatUri(defaultChat),
        activeClients: [],
        // Snapshots supply the schema, so that a stored session always has today's.
        config: { schema: { type: "object", properties: {} }, values: resolveSessionConfig(config).values },
        _meta: parent && { [Meta.parent]: parentInfo(host, parent) },
      },
    });
    const chat = addChat(host, { uri: chatUri(defaultChat), sessionId: target.session, parent });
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
