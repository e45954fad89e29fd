import type { MatchRange, Snippet } from "../../protocol/requests/history.ts";
import type { Term } from "./query.ts";
import { type Word, wordsIn } from "./words.ts";

const SNIPPET_CHARACTERS = 200;
const LEAD_CHARACTERS = 50;
/** How far past the first match a place with more of the terms is looked for. */
const LOOK_AHEAD_CHARACTERS = 4000;

interface Match extends MatchRange {
  term: Term;
}

/** The part of a text that shows the most terms. Absent if it has none. */
export function excerpt(original: string, terms: Term[]): Omit<Snippet, "field"> | undefined {
  const text = original.replace(/[\s\p{Cc}]+/gu, " ").trim();
  const matches = matchesIn(text, terms);
  const best = densest(matches);
  if (!best) return undefined;

  const start = cutNear(text, Math.min(best.start - LEAD_CHARACTERS, text.length - SNIPPET_CHARACTERS), best.start);
  const end = cutNear(text, start + SNIPPET_CHARACTERS, Math.min(best.end, start + SNIPPET_CHARACTERS));
  const [before, after] = [start > 0 ? "…" : "", end < text.length ? "…" : ""];
  const shift = before.length - start;
  return {
    text: before + text.slice(start, end) + after,
    matches: merged(matches.filter((match) => match.start >= start && match.start < end)).map((match) => ({
      start: match.start + shift,
      end: Math.min(match.end, end) + shift,
    })),
  };
}

function matchesIn(text: string, terms: Term[]): Match[] {
  const matches: Match[] = [];
  const words: Word[] = [];
  for (const word of wordsIn(text)) {
    words.push(word);
    for (const term of terms) {
      const first = words[words.length - term.words.length];
      if (first && endsWith(words, term)) matches.push({ term, start: first.start, end: word.end });
    }
    const reach = word.end - (matches[0]?.end ?? Infinity);
    if (reach > (terms.length > 1 ? LOOK_AHEAD_CHARACTERS : SNIPPET_CHARACTERS)) break;
  }
  return matches.sort((one, other) => one.start - other.start);
}

function endsWith(words: Word[], term: Term): boolean {
  return term.words.every((wanted, index) => {
    const fromEnd = index - term.words.length;
    const found = words.at(fromEnd)?.folded;
    return term.isOpen && fromEnd === -1 ? found?.startsWith(wanted) : found === wanted;
  });
}

function densest(matches: Match[]): Match | undefined {
  let best: Match | undefined;
  let most = 0;
  for (const [index, match] of matches.entries()) {
    const reach = match.start + SNIPPET_CHARACTERS - LEAD_CHARACTERS;
    const near = matches.slice(index, index + SNIPPET_CHARACTERS).filter(({ end }) => end <= reach);
    const shown = new Set([match, ...near].map(({ term }) => term)).size;
    if (shown > most) [best, most] = [match, shown];
  }
  return best;
}

/** The first space from `wanted` towards `limit`, or else `wanted` itself. Never within a surrogate pair. */
function cutNear(text: string, wanted: number, limit: number): number {
  if (wanted <= 0) return 0;
  if (wanted >= text.length) return text.length;
  const space = wanted < limit ? text.indexOf(" ", wanted) + 1 : text.lastIndexOf(" ", wanted);
  if (space >= Math.min(wanted, limit) && space <= Math.max(wanted, limit)) return space;
  return /[\udc00-\udfff]/.test(text.charAt(wanted)) ? wanted - 1 : wanted;
}

function merged(matches: Match[]): MatchRange[] {
  const ranges: MatchRange[] = [];
  for (const { start, end } of matches) {
    const last = ranges.at(-1);
    if (last && start <= last.end) last.end = Math.max(last.end, end);
    else ranges.push({ start, end });
  }
  return ranges;
}
