import type { ToolAnswer } from "../../support/scripted-agent.ts";
import type { Happening, History } from "../history.ts";
import type { Machine } from "../machine.ts";
import type { Mirror, SeenChat } from "../mirror.ts";
import type { Call, World } from "../world.ts";

export interface Scene {
  world: World;
  machine: Machine;
  mirror: Mirror;
  history: History;
}

/** Judges the host by what agents were told and what was broadcast. */
export interface Oracle {
  committed?(happenings: Happening[], created: SeenChat[]): void;
  /** With no answer, the host died first. */
  callEnded?(call: Call, answer: ToolAnswer | undefined): void;
  /** The host has done all that it can without time passing. */
  settled?(): void;
  /** Nothing runs, is held or is paused any more. */
  finished?(): void;
}

/** The chats that a call waits for. */
export function awaitedBy({ mirror, history }: Scene, { name, input, tag }: Call): SeenChat[] {
  if (name === "wait_for") return input.chats.map((id: string) => mirror.chats.get(id));
  const message = input.wait && history.byTag.get(tag!);
  return message ? [message.chat] : [];
}

export function callsBy({ world }: Scene, chat: SeenChat | undefined): Call[] {
  return [...world.openCalls].filter((call) => call.chat === chat?.id);
}

/** Whether a `cancel_work` that is under way covers this chat. */
export function isBeingCancelled({ world, mirror }: Scene, chat: SeenChat | undefined, by?: SeenChat): boolean {
  return [...world.openCalls].some((call) => {
    const top = call.name === "cancel_work" && mirror.chats.get(call.input.chat);
    if (!chat || !top || (by && by.id !== call.chat)) return false;
    return top.ancestors.some(({ id }) => id === call.chat) && (chat === top || chat.ancestors.includes(top));
  });
}
