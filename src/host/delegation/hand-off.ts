// One chat's agent giving another a message.
import { randomUUID } from "node:crypto";
import type { PendingKind } from "../../protocol/actions.ts";
import type { Message } from "../../protocol/state.ts";
import type { Chat, Delivery } from "../../store/records.ts";
import type { Host } from "../host.ts";
import { deliver } from "../inbox.ts";
import { linkTo, sessionOf, titleOf } from "../targets.ts";
import { runningTurn } from "../turns.ts";
import { isReply } from "./assignments.ts";
import { joinTask, updateTask } from "./tasks.ts";

export interface HandOff {
  text: string;
  model?: Message["model"];
  kind?: PendingKind;
  /** The target has just been created for this message. */
  isFirst: boolean;
  /** Whether the caller is to hear when the work is finished. */
  notify: boolean;
}

/** Call it only once the guards have passed. */
export function handOff(
  host: Host,
  caller: Chat,
  target: Chat,
  { text, model, kind = "queued", isFirst, notify }: HandOff,
): Delivery {
  const {
    turn,
    cause: { task, path },
  } = runningTurn(caller);
  const cause = { task, path: [...path, target.id] };
  const counter = isFirst ? "created" : "messages";
  updateTask(host, task, (old) => ({ ...old, used: { ...old.used, [counter]: old.used[counter] + 1 } }));
  const incoming = { ...messageFrom(host, caller, turn.id, { text, model }), chatId: target.id, kind, cause };
  const delivery = target.machine ? { ...incoming, id: randomUUID(), revision: 1 } : deliver(host, incoming);
  if (target.machine) {
    joinTask(host, task, target.id, caller.id);
    host.fleet?.errands.give(caller, delivery, { isFirst, notify });
  }
  if (!isReply(host, caller, target.id)) assign(host, caller, delivery, { isFirst, notify });
  return delivery;
}

export function messageFrom(
  host: Host,
  giver: Chat,
  turnId: string,
  { text, model }: Pick<HandOff, "text" | "model">,
): Pick<Delivery, "message" | "sender" | "from"> {
  const { uri, agent } = sessionOf(host, giver);
  // Without it, VS Code shows the message as if the person had written it.
  const _meta = { "vscode.chat.delegation": { sourceSession: uri, sourceChat: giver.uri, sourceTurnId: turnId } };
  return {
    message: { text, origin: { kind: "agent" }, model, _meta },
    sender: { kind: "chat", chat: giver.uri, link: linkTo(host, giver), agent, title: titleOf(host, giver) },
    from: giver.id,
  };
}

export function assign(
  host: Host,
  giver: Chat,
  { id, chatId, cause }: Delivery,
  { isFirst, notify }: Pick<HandOff, "isFirst" | "notify">,
): void {
  const state = notify ? "open" : "closed";
  // The tool's result tells the caller that a held chat needs its person.
  const toldOfNeed = host.ledger.chat(chatId).held;
  host.store.assignments.save({ id, from: giver.id, to: chatId, cause, isFirst, state, toldOfNeed });
}
