// From typed text to what is looked for. Only quotes mean anything in it, so every text is a valid query.
import type { SearchIndex } from "../../store/search-index.ts";
import { foldedWords } from "./words.ts";

const MAX_QUERY_CHARACTERS = 2000;
const MAX_TERMS = 32;
const SHORTEST_PREFIX = 3;
/** FTS5's own prefix search reads every use of every such word, so the words are looked up and listed instead. */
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

/** The FTS5 expression for entries that have every term, and a tag from each list. */
export function expressionFor(index: SearchIndex, terms: Term[], tags: string[][]): string {
  const wordCount = terms.reduce((sum, { words }) => sum + words.length, 0);
  const most = Math.min(MAX_COMPLETIONS, Math.floor(MAX_COMPLETED_WORDS / wordCount));
  const phrasesOf = ({ words, isOpen }: Term) => {
    const longer = isOpen ? index.completions(words.at(-1) ?? "", most) : [];
    return [words, ...longer.map((word) => words.with(-1, word))].map((phrase) => phrase.join(" "));
  };
  // Neither a folded word nor a tag can hold a quote.
  const anyOf = (phrases: string[]) => `(${phrases.map((phrase) => `"${phrase}"`).join(" OR ")})`;
  return [...tags, ...terms.map(phrasesOf)].map(anyOf).join(" AND ");
}
