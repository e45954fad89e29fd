// One chat's agent giving another a message.
import type { PendingKind } from "../../protocol/actions.ts";
import type { JsonObject, Message } from "../../protocol/state.ts";
import type { Chat, Delivery } from "../../store/records.ts";
import type { Host } from "../host.ts";
import { deliver } from "../inbox.ts";
import { linkTo, sessionOf, titleOf } from "../targets.ts";
import { runningTurn } from "../turns.ts";
import { isReply } from "./assignments.ts";
import { updateTask } from "./tasks.ts";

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
  const { task, path } = runningTurn(caller).cause;
  const cause = { task, path: [...path, target.id] };
  const counter = isFirst ? "created" : "messages";
  updateTask(host, task, (old) => ({ ...old, used: { ...old.used, [counter]: old.used[counter] + 1 } }));
  const delivery = deliver(host, {
    chatId: target.id,
    kind,
    message: { text, origin: { kind: "agent" }, model, _meta: attribution(host, caller) },
    sender: {
      kind: "chat",
      chat: caller.uri,
      link: linkTo(host, caller),
      agent: sessionOf(host, caller).agent,
      title: titleOf(host, caller),
    },
    from: caller.id,
    cause,
  });
  if (!isReply(host, caller, target.id)) {
    const state = notify ? "open" : "closed";
    // The tool's result tells the caller that a held chat needs its person.
    host.store.assignments.save({
      id: delivery.id,
      from: caller.id,
      to: target.id,
      cause,
      isFirst,
      state,
      toldOfNeed: target.held,
    });
  }
  return delivery;
}

/** Without it, VS Code shows the message as if the person had written it. */
function attribution(host: Host, caller: Chat): JsonObject {
  const source = { sourceSession: sessionOf(host, caller).uri, sourceChat: caller.uri };
  return { "vscode.chat.delegation": { ...source, sourceTurnId: runningTurn(caller).turn.id } };
}
