import { MAX_SCROLLBACK } from "../../protocol/limits.ts";
import type { TerminalState } from "../../protocol/reducers/terminal.ts";

/** Less than the most, so that the text is seldom copied. */
const KEPT = MAX_SCROLLBACK / 2;
const LONGEST_LINE = 4096;

/** Drops the oldest output. The host detects no commands, so all of it is in one part. */
export function withBoundedScrollback(state: TerminalState): TerminalState {
  const [part] = state.content;
  if (part?.type !== "unclassified" || part.value.length <= MAX_SCROLLBACK) return state;
  const tail = part.value.slice(-KEPT);
  // At the start of a line there is no half of an escape sequence.
  const lineStart = tail.slice(0, LONGEST_LINE).indexOf("\n") + 1;
  return { ...state, content: [{ ...part, value: tail.slice(lineStart).replace(/^[\uDC00-\uDFFF]/, "") }] };
}
