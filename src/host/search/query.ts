// From typed text to what is looked for. Only quotes mean anything in it, so every text is a valid query.
import type { SearchIndex } from "../../store/search-index.ts";
import { foldedWords } from "./words.ts";

const MAX_QUERY_CHARACTERS = 2000;
const MAX_TERMS = 32;
const SHORTEST_PREFIX = 3;
/** FTS5's own prefix search reads every use of every such word, so the shortest are listed and tried first. */
const MAX_COMPLETIONS = 32;
/** Over all the terms of a query, which bounds its cost. */
const MAX_COMPLETED_WORDS = 128;

const TERM = /["“„「]([^"“”」]*)["“”」]|[^\s"“”„「」]+/g;

/** Words that must stand next to each other, in this order. */
export interface Term {
  words: string[];
  /** The last may be only the start of a word. */
  isOpen: boolean;
}

export function parseQuery(text: string): Term[] {
  const terms = Array.from(text.slice(0, MAX_QUERY_CHARACTERS).matchAll(TERM), ([whole, quoted]) => {
    const words = foldedWords(quoted ?? whole);
    const last = words.at(-1) ?? "";
    return { words, isOpen: quoted === undefined && last.length >= SHORTEST_PREFIX && /^[\p{L}\p{N}]/u.test(last) };
  });
  return terms.filter(({ words }) => words.length > 0).slice(0, MAX_TERMS);
}

/** FTS5 expressions for the entries that have every term, and a tag from each list. */
export interface Expressions {
  /** It may leave out the longest of the words that a term starts. */
  quick: string;
  /** Set if it does. */
  whole?: string;
}

export function expressionsFor(index: SearchIndex, terms: Term[], tags: string[][]): Expressions {
  const wordCount = terms.reduce((sum, { words }) => sum + words.length, 0);
  const most = Math.min(MAX_COMPLETIONS, Math.floor(MAX_COMPLETED_WORDS / wordCount));
  // Neither a folded word nor a tag can hold a quote.
  const anyOf = (phrases: string[]) => `(${phrases.map((phrase) => `"${phrase}"`).join(" OR ")})`;
  const parts = terms.map(({ words, isOpen }): Expressions => {
    const longer = isOpen ? index.completions(words.at(-1) ?? "", most + 1) : [];
    const phrases = [words, ...longer.slice(0, most).map((word) => words.with(-1, word))];
    const quick = anyOf(phrases.map((phrase) => phrase.join(" ")));
    return { quick, whole: longer.length > most ? `"${words.join(" ")}"*` : undefined };
  });
  const allOf = (expressions: string[]) => [...tags.map(anyOf), ...expressions].join(" AND ");
  return {
    quick: allOf(parts.map(({ quick }) => quick)),
    whole: parts.some(({ whole }) => whole) ? allOf(parts.map(({ quick, whole = quick }) => whole)) : undefined,
  };
}
