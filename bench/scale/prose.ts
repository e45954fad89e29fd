// Text from a seed. Its words are as unevenly common as a language's, and many start with a commoner one.
const VOCABULARY = 50_000;
const DRAWS = 2 ** 20;
const DERIVED_SHARE = 0.2;

export class Prose {
  /** The commonest first. */
  readonly vocabulary: string[];
  /** Holds each word's rank as often as Zipf's law has it. */
  readonly #ranks = Uint16Array.from({ length: DRAWS }, (_, at) => (VOCABULARY + 1) ** (at / DRAWS) - 1);
  #state: number;

  constructor(seed: number) {
    this.#state = Math.imul(seed, 0x9e3779b1) | 1;
    const words = (this.vocabulary = [] as string[]);
    const known = new Set<string>();
    const syllable = () => this.pick([..."bcdfghklmnprstvz"]) + this.pick([..."aeiou"]);
    while (words.length < VOCABULARY) {
      const stem = this.below(100) < DERIVED_SHARE * 100 ? words[this.#rank()] : undefined;
      const word = (stem ?? syllable()) + Array.from({ length: 1 + this.below(3) }, syllable).join("");
      if (!known.has(word)) known.add((words[words.length] = word));
    }
  }

  below(limit: number): number {
    this.#state ^= this.#state << 13;
    this.#state ^= this.#state >>> 17;
    this.#state ^= this.#state << 5;
    return (this.#state >>> 0) % limit;
  }

  pick<T>(items: readonly T[]): T {
    return items[this.below(items.length)]!;
  }

  /** No word follows itself, so a doubled word is a phrase that occurs nowhere. */
  words(count: number): string {
    const words: string[] = [];
    while (words.length < count) {
      const word = this.vocabulary[this.#rank()]!;
      if (word !== words.at(-1)) words.push(word);
    }
    return words.join(" ");
  }

  uuid(): string {
    return "xxxxxxxx-xxxx-4xxx-8xxx-xxxxxxxxxxxx".replaceAll("x", () => this.below(16).toString(16));
  }

  #rank(): number {
    return this.#ranks[this.below(DRAWS)]!;
  }
}
