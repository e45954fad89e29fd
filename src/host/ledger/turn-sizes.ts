import type { ChatAction } from "../../protocol/actions.ts";
import { MAX_TURN_BYTES, MAX_TURN_PARTS } from "../../protocol/limits.ts";
import type { ActiveTurn } from "../../protocol/state.ts";

/** In memory, a text is a chain of its deltas, and a link can be larger than what it holds. */
const BYTES_PER_DELTA = 16;

/** Follows how much each running turn has stored, all of which is in memory too, or is again after a crash. */
export class TurnSizes {
  /** By each state of a turn, so that neither a rollback nor the turn's end has anything to clear. */
  readonly #bytes = new WeakMap<ActiveTurn, number>();

  /** Notes that `action` made `after` of `before`, and says whether that is past a limit. */
  outgrows(before: ActiveTurn | undefined, after: ActiveTurn, action: ChatAction): boolean {
    if (!before || before === after) return false;
    const earlier = this.#bytes.get(before) ?? before.responseParts.reduce((sum, part) => sum + bytesOf(part), 0);
    const isText = action.type === "chat/delta" || action.type === "chat/reasoning";
    const bytes = earlier + (isText ? bytesOf(action.content) + BYTES_PER_DELTA : bytesOf(action));
    this.#bytes.set(after, bytes);
    return bytes > MAX_TURN_BYTES || after.responseParts.length > MAX_TURN_PARTS;
  }
}

const bytesOf = (value: unknown): number => Buffer.byteLength(JSON.stringify(value));
