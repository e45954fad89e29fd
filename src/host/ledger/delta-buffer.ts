import type { ActionOf } from "../../protocol/actions.ts";
import type { ChatId } from "../../protocol/identity.ts";
import type { Clock } from "../clock.ts";

export type TextAction = ActionOf<"chat/delta" | "chat/reasoning">;

/** About one frame of a display. */
const HOLD_MS = 16;
/** A timer fires late, and a commit takes time. */
const LATENESS_MS = 2;
const MAX_HELD_CHARACTERS = 256 * 1024;

/** Holds streamed text for a moment, so that one commit and one frame carry many deltas. */
export class DeltaBuffer {
  readonly #clock: Clock;
  readonly #flush: () => void;
  readonly #held = new Map<ChatId, TextAction>();
  #timer: { holdMs: number; cancel: () => void } | undefined;

  constructor(clock: Clock, flush: () => void) {
    this.#clock = clock;
    this.#flush = flush;
  }

  /** A chat has one part open at a time: opening the next is a commit, which empties this buffer. */
  add(chat: ChatId, action: TextAction, maxLatencyMs = Infinity): void {
    const held = this.#held.get(chat);
    if (held) held.content += action.content;
    else this.#held.set(chat, action);

    const holdMs = Math.min(HOLD_MS, maxLatencyMs - LATENESS_MS);
    if (holdMs < 1 || (held ?? action).content.length > MAX_HELD_CHARACTERS) return this.#flush();
    if (this.#timer && this.#timer.holdMs <= holdMs) return;
    // Text that another chat has been holding may be nearly due, so the wait must not start afresh.
    if (this.#timer) return this.#flush();
    this.#timer = { holdMs, cancel: this.#clock.after(holdMs, this.#flush) };
  }

  take(): { chat: ChatId; action: TextAction }[] {
    this.#timer?.cancel();
    this.#timer = undefined;
    const held = [...this.#held].map(([chat, action]) => ({ chat, action }));
    this.#held.clear();
    return held;
  }
}
