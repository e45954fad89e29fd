// What a word is, for the index, for a query and for a snippet alike.

/** Scripts that put no space between words, or join particles to them. Each character counts as a word. */
const UNSPACED = ["Han", "Hiragana", "Katakana", "Hangul", "Thai", "Lao", "Khmer", "Myanmar"]
  .map((script) => String.raw`\p{sc=${script}}`)
  .join("")
  .concat("ーｰ");

const WORD = new RegExp(
  [
    "[CcFf]#",
    String.raw`(?:[A-Za-z0-9]|(?![${UNSPACED}])[\p{L}\p{N}])(?:[A-Za-z0-9]|(?![${UNSPACED}])[\p{L}\p{N}\p{M}])*`,
    // A Korean syllable in its decomposed form, as in a file name from macOS.
    String.raw`[\u1100-\u115f][\u1160-\u11ff]{1,2}`,
    String.raw`[${UNSPACED}][\p{M}\uff9e\uff9f]*`,
    String.raw`\p{Regional_Indicator}{2}|[\p{Extended_Pictographic}\p{So}]`,
    "!?[=<>&|+]{2,3}|!=|->",
  ].join("|"),
  "gu",
);

/** Accents, the vowel points of Hebrew and Arabic, variation selectors, and the punctuation in forms such as "⑴". */
const IGNORED = /[\u0300-\u036f\u0591-\u05c7\u064b-\u065f]|\p{Variation_Selector}|(?![a-z0-9])\p{ASCII}/gu;
const MAX_WORD_CHARACTERS = 128;

export interface Word {
  folded: string;
  start: number;
  end: number;
}

export function* wordsIn(text: string): Generator<Word> {
  for (const { 0: word, index } of text.matchAll(WORD)) {
    const folded = fold(word.slice(0, MAX_WORD_CHARACTERS));
    if (folded) yield { folded, start: index, end: index + word.length };
  }
}

export const foldedWords = (text: string): string[] => Array.from(wordsIn(text), ({ folded }) => folded);

function fold(word: string): string {
  if (/^\p{ASCII}*$/u.test(word)) return word.toLowerCase();
  // The way through upper case makes "ß" and "ss" the same.
  const lower = word.normalize("NFKD").toLowerCase().toUpperCase().toLowerCase();
  return lower.replaceAll("ς", "σ").replace(IGNORED, "").normalize("NFC");
}
