// A client's requests to create and dispose of sessions and chats.
import { agentIdOf } from "../../agents/agent-id.ts";
import { invalid } from "../../protocol/errors.ts";
import { textField } from "../../protocol/json.ts";
import { projectAt } from "../../protocol/machines.ts";
import type { ParamsOf } from "../../protocol/messages.ts";
import type { JsonObject } from "../../protocol/state.ts";
import { addChat, disposeChat } from "../chats.ts";
import { checkBase, placementOf } from "../config-choices.ts";
import { placeSession } from "../fleet-route.ts";
import { existingFolder } from "../folders.ts";
import { branchChat } from "../history.ts";
import type { Host } from "../host.ts";
import { listSession } from "../labels.ts";
import { asChosen, configValues } from "../session-config.ts";
import { createSession } from "../sessions.ts";
import { chatAt, isDefaultChat, refuseOutside, sessionAt } from "../targets.ts";
import type { Client } from "./dispatch.ts";
import { deliverFromPerson, withResolvedModel } from "./person-message.ts";
import { attachClient } from "./session-actions.ts";

type Params<M extends "createSession" | "createChat"> = ParamsOf<M> & { channel: string };

export async function createSessionFor(host: Host, client: Client, params: Params<"createSession">): Promise<void> {
  const { channel, provider, activeClient } = params;
  // A window with several folders sends them all. The first is the one that the person sees as current.
  const folder = params.workingDirectories?.[0];
  const elsewhere = host.fleet && projectAt(folder ?? "");
  const config: JsonObject = { ...asChosen(client.name, params.config), ...elsewhere };
  const agent = provider === undefined ? host.options.defaultAgent() : agentIdOf(provider);
  const placement = placementOf(host, client, elsewhere ? undefined : folder, config);
  const { branch, isolation, permissionLevel: level } = configValues(placement, config);
  const [machine, project] = ["machine", "project"].map((key) => textField(config, key) || undefined);
  const wish = { machine, project, folder: placement.cwd, level, agent: provider === undefined ? undefined : agent };
  const place = (machine ?? project) === undefined ? undefined : await placeSession(host, wish);
  if (place) {
    const chosen = { permissionLevel: level, isolation, branch };
    return host.fleet?.relay.create(client, place, placement.cwd, { channel, config: chosen });
  }
  if (branch) await checkBase(host, placement, branch);
  const chat = host.ledger.transact(() => {
    const created = createSession(host, { uri: channel, agent, ...placement, config });
    if (activeClient) attachClient(host, created.sessionId, client.clientId, activeClient);
    return created;
  });
  host.catalog.refreshStale([agent]);
  // Its first turn has to wait for the model list, so the conversation may as well open meanwhile.
  if (!host.catalog.models(agent)) host.runners.warmUps.expectMessage(chat.id);
}

export async function createChatFor(host: Host, client: Client, params: Params<"createChat">): Promise<void> {
  const { channel, chat: uri, source, initialMessage, workingDirectories = [] } = params;
  const { defaultChat, cwd } = sessionAt(host, channel);
  refuseOutside(host.ledger.chat(defaultChat));
  if (workingDirectories.some((folder) => existingFolder(folder) !== cwd)) {
    throw invalid("A chat works in its session's folder.");
  }
  const message = initialMessage && (await withResolvedModel(host, host.ledger.chat(defaultChat), initialMessage));
  const create = () => {
    const session = sessionAt(host, channel);
    const chat = source ? branchChat(host, session, uri, source) : addChat(host, { uri, sessionId: session.id });
    if (message) deliverFromPerson(host, chat, client, { message });
    listSession(host, session.id);
  };
  if (message) host.ledger.transactDurably(create);
  else host.ledger.transact(create);
}

export function disposeChatAt(host: Host, channel: string): void {
  const chat = chatAt(host, channel);
  if (isDefaultChat(host, chat)) {
    throw invalid("A session's default chat goes only with the session. Use disposeSession.");
  }
  disposeChat(host, chat.id);
}
