// BM25 without the rarity of words: every hit has all of them, and FTS5 would read each use of a word to count it.
import type { SearchField } from "../../protocol/requests/history.ts";
import type { Entry } from "../../store/search-index.ts";
import { FIELDS } from "./entries.ts";
import type { Term } from "./query.ts";

const WEIGHTS: Record<SearchField, number> = { title: 3, message: 2, reply: 1, tool: 0.5 };
const LONGER_WORD_WEIGHT = 0.25;
const TYPICAL_CHARACTERS = 500;
const SATURATION = 1.2;
const LENGTH_PENALTY = 0.75;
/** Further uses add next to nothing. */
const MOST_COUNTED = 8;

/** The best first, and of equals the one that came first. */
export function ranked(entries: Entry[], terms: Term[]): Entry[] {
  // The whole query counts as one more term, which favours its words in the order typed.
  const phrases = terms.map(({ words }) => words.join(" "));
  if (phrases.length > 1) phrases.push(phrases.join(" "));
  return entries
    .map((entry) => ({ entry, score: scoreOf(entry, phrases) }))
    .sort((one, other) => other.score - one.score)
    .map(({ entry }) => entry);
}

function scoreOf(entry: Entry, phrases: string[]): number {
  let score = 0;
  for (const field of FIELDS) {
    const text = entry[field];
    const damping = SATURATION * (1 - LENGTH_PENALTY + (LENGTH_PENALTY * text.length) / TYPICAL_CHARACTERS);
    for (const phrase of phrases) {
      const uses = usesOf(phrase, text);
      score += (WEIGHTS[field] * uses) / (uses + damping);
    }
  }
  return score;
}

function usesOf(phrase: string, text: string): number {
  const isBreak = (at: number) => (text[at] ?? " ") === " ";
  let uses = 0;
  for (let at = text.indexOf(phrase); at >= 0 && uses < MOST_COUNTED; at = text.indexOf(phrase, at + phrase.length)) {
    if (isBreak(at - 1)) uses += isBreak(at + phrase.length) ? 1 : LONGER_WORD_WEIGHT;
  }
  return uses;
}
