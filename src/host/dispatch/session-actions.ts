import type { ActionOf, ActionOrigin } from "../../protocol/actions.ts";
import { invalid } from "../../protocol/errors.ts";
import type { SessionId } from "../../protocol/identity.ts";
import { MAX_TITLE_LENGTH } from "../../protocol/limits.ts";
import type { ClientAction } from "../../protocol/schemas/index.ts";
import type { ActiveClient } from "../../protocol/state.ts";
import type { Session } from "../../store/records.ts";
import type { Host } from "../host.ts";
import { markArchived, markRead, renameChat } from "../labels.ts";
import { asChosen, changeConfig } from "../session-config.ts";
import type { Dispatched } from "./dispatch.ts";

type ClientSessionAction = Extract<ClientAction, { type: `session/${string}` }>;

export const isSessionAction = (action: ClientAction): action is ClientSessionAction =>
  action.type.startsWith("session/");

export function applySessionAction(
  host: Host,
  session: Session,
  action: ClientSessionAction,
  { origin, client }: Dispatched,
): void {
  const { ledger } = host;
  switch (action.type) {
    case "session/titleChanged":
      return renameChat(host, ledger.chat(session.defaultChat), checkTitle(action.title), origin);
    case "session/isReadChanged":
      ledger.applyToSession(session.id, action, origin);
      return markRead(host, ledger.chat(session.defaultChat), action.isRead);
    case "session/isArchivedChanged":
      ledger.applyToSession(session.id, action, origin);
      return markArchived(host, ledger.chat(session.defaultChat), action.isArchived);
    case "session/configChanged":
      return changeConfig(host, session, { ...action, config: asChosen(client.name, action.config) }, origin);

    case "session/activeClientSet":
      return attachClient(host, session.id, origin.clientId, action.activeClient, origin);
    case "session/activeClientRemoved":
      if (action.clientId !== origin.clientId) throw invalid("A client can remove only itself.");
      return changeClients(host, session.id, action, origin);

    case "session/workingDirectorySet":
    case "session/workingDirectoryRemoved":
    case "session/workingDirectoryReplaced":
      throw invalid("A session works in the one folder that it was created in.");
    case "session/customizationToggled":
    case "session/mcpServerStartRequested":
    case "session/mcpServerStopRequested":
    case "session/mcpServerBackgroundRequested":
      return host.customizations.dispatch(session, action, origin);
  }
}

export function checkTitle(title: string): string {
  if (title.length > MAX_TITLE_LENGTH) throw invalid(`A title has at most ${MAX_TITLE_LENGTH} characters.`);
  return title;
}

export function attachClient(
  host: Host,
  session: SessionId,
  clientId: string,
  activeClient: ActiveClient,
  origin?: ActionOrigin,
): void {
  if (activeClient.clientId !== clientId) throw invalid("activeClient.clientId must be this client's own.");
  changeClients(host, session, { type: "session/activeClientSet", activeClient }, origin);
}

/** For a client that has stayed away, or has stopped following one session. */
export function detachClient(host: Host, clientId: string, channel?: string): void {
  for (const { id, uri, state } of host.ledger.attendedSessions()) {
    if ((channel ?? uri) !== uri || !state.activeClients.some((each) => each.clientId === clientId)) continue;
    changeClients(host, id, { type: "session/activeClientRemoved", clientId });
  }
  for (const feature of host.features) feature.clientLeft?.(clientId, channel);
}

function changeClients(
  host: Host,
  session: SessionId,
  action: ActionOf<"session/activeClientSet" | "session/activeClientRemoved">,
  origin?: ActionOrigin,
): void {
  host.ledger.transact(() => {
    host.ledger.applyToSession(session, action, origin);
    host.clientTools.review(session);
  });
}
