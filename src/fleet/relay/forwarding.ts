// Sends a client's request to the machine whose session, task or content it names.
import { merge } from "../../host/changes/merging.ts";
import { disposeChat } from "../../host/chats.ts";
import type { Client } from "../../host/dispatch/dispatch.ts";
import type { AnswerHere } from "../../host/relay-route.ts";
import { disposeSession } from "../../host/sessions.ts";
import { ChangeOperation, COMMIT_MESSAGE_KEY } from "../../protocol/changesets.ts";
import { fieldsOf, textField } from "../../protocol/json.ts";
import { parseParams } from "../../protocol/schemas/index.ts";
import type { Session } from "../../store/records.ts";
import type { Fleet } from "../fleet.ts";
import { withOwnAttachments } from "./attachments.ts";
import { type Behind, machineWithContent, remoteBehind, withContentOf } from "./channels.ts";
import type { Epochs } from "./epochs.ts";
import { findTarget, RemoteTasks } from "./tasks.ts";
import { DESCRIBE, OLDER_TURNS } from "./wire.ts";

const ON_CONTENT = ["resourceRead", "resourceResolve", "x-hostler/readRange"];
const ON_TASK = ["x-hostler/task", "x-hostler/timeline", "x-hostler/stopTask", "x-hostler/extendTask"];
/** The owner refuses the last two, in words that say where to do them. */
const ON_TARGET = ["x-hostler/tasks", "x-hostler/resumeInbox", "x-hostler/resumeLater", "x-hostler/resumeCommand"];

/** The board would tell of it too, but later, and only once it is listed. */
export async function learnSession(fleet: Fleet, machine: string, channel: string): Promise<Session> {
  return fleet.standIns.ensure(machine, await fleet.carrier.live.call(machine, DESCRIBE, channel), { listed: false });
}

export class Forwarding {
  readonly #fleet: Fleet;
  readonly #epochs: Epochs;
  readonly #tasks: RemoteTasks;

  constructor(fleet: Fleet, epochs: Epochs) {
    this.#fleet = fleet;
    this.#epochs = epochs;
    this.#tasks = new RemoteTasks(fleet, epochs);
  }

  forward(client: Client, method: string, params: unknown, here: AnswerHere): Promise<unknown> | undefined {
    const { host } = this.#fleet;
    const send = (machine: string | undefined, sent = params) =>
      machine === undefined ? undefined : this.#epochs.request(machine, method, sent, client.name);
    if (ON_TASK.includes(method)) return this.#tasks.forward(method, params, here);
    if (ON_CONTENT.includes(method)) return send(machineWithContent(host, textField(params, "uri")));
    if (ON_TARGET.includes(method)) {
      const chat = findTarget(this.#fleet, textField(params, "target"));
      return send(chat?.machine, { ...fieldsOf(params), target: chat?.uri });
    }
    const remote = remoteBehind(host, textField(params, "channel"));
    return remote && this.#onChannel(client, remote, method, params);
  }

  #onChannel(client: Client, remote: Behind & { machine: string }, method: string, params: unknown) {
    const send = (sent = params) => this.#epochs.request(remote.machine, method, sent, client.name);
    switch (method) {
      case "x-hostler/turns":
      case "x-hostler/changes":
      case "x-hostler/patch":
        return send();
      case "completions":
        return Promise.resolve({ items: [] }); // they would list the other machine's files
      case "fetchTurns":
        return this.#fetchTurns(client, remote.machine, params);
      case "createChat":
        return this.#createChat(remote.machine, params, send);
      case "disposeSession":
      case "disposeChat":
        return send().then((result) => (this.#forget(remote), result));
      case "invokeChangesetOperation":
        return textField(params, "operationId") === ChangeOperation.merge ? this.#merge(remote, params) : send();
      default:
        return undefined;
    }
  }

  /** The page goes to the asking client alone, as it does at the owner. */
  async #fetchTurns({ clientId }: Client, machine: string, params: unknown): Promise<object> {
    const { channel, cursor } = parseParams("fetchTurns", params);
    const page = withContentOf(machine, await this.#fleet.carrier.live.call(machine, OLDER_TURNS, { channel, cursor }));
    this.#fleet.host.ledger.publish({ channel, action: { type: "chat/turnsLoaded", ...page } }, clientId);
    return {};
  }

  async #createChat(machine: string, params: unknown, send: (params: unknown) => Promise<unknown>): Promise<null> {
    const { initialMessage: message, ...rest } = parseParams("createChat", params);
    await send({ ...rest, initialMessage: message && (await withOwnAttachments(this.#fleet.host, machine, message)) });
    await learnSession(this.#fleet, machine, rest.channel);
    return null;
  }

  async #merge({ chat }: Behind, params: unknown): Promise<{ message: string }> {
    const { _meta } = parseParams("invokeChangesetOperation", params);
    return { message: await merge(this.#fleet.host, chat.id, { message: _meta?.[COMMIT_MESSAGE_KEY] }) };
  }

  /** The board may have been first, and never tells of a session that was not listed. */
  #forget({ kind, chat }: Behind): void {
    const { host } = this.#fleet;
    if (!host.ledger.findChat(chat.id)) return;
    if (kind === "session") disposeSession(host, host.ledger.session(chat.sessionId));
    else disposeChat(host, chat.id);
  }
}
