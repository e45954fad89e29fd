// Awkward values, values that fit a JSON Schema, and damage to either.
import fc from "fast-check";

const AWKWARD_WORDS = [
  ["", " ", "\0", "a\0b", "\ud800", "\udc00", "\udc00\ud800", "😀", "\ufeff", "\ufffd", "\u2028", "\r\n", "\x1b[2J"],
  ["__proto__", "constructor", "prototype", "toString", "%", "%00", "%ff", "-", "--help", "İ", "e\u0301"],
  ['"', "'", "*", "(", "[", "{", "$&", "NEAR(", " OR ", "@", "#", ":", "0", "-1", "null", "a b"],
].flat();
const AWKWARD_NUMBERS = [0, 1, -1, 0.5, 2 ** 31, 2 ** 32, 8.64e15, 2 ** 53 - 1, 1e21, 1e308, -1e308, 5e-324];
const AWKWARD_BYTES = [[0], [0xff], [0x80], [0xc0, 0xaf], [0xed, 0xa0, 0x80], [0xf0, 0x9f], [0xef, 0xbb, 0xbf], [0x22]];

export const mostly = <A, B>(usual: fc.Arbitrary<A>, rare: fc.Arbitrary<B>, weight = 5) =>
  fc.oneof({ arbitrary: usual, weight }, rare);

const word = fc.constantFrom(...AWKWARD_WORDS);
const pieces = fc.array(fc.oneof(word, fc.string({ unit: "binary", maxLength: 4 }), fc.string()), { maxLength: 5 });
export const text = fc.oneof(
  word,
  pieces.map((all) => all.join("")),
);

/** Repeats `sample` to at least `length` characters. */
export const stretched = (sample: string, length: number) =>
  `${sample}x`.repeat(Math.ceil(length / (sample.length + 1)));

const longText = fc.tuple(text, fc.constantFrom(300, 1100, 9000, 70_000)).map((both) => stretched(...both));
const number = mostly(fc.nat(5), fc.constantFrom(...AWKWARD_NUMBERS), 2);
const nested = (depth: number): unknown => (depth === 0 ? [] : [nested(depth - 1)]);

/** Unlike an assignment, this makes `__proto__` a key. */
const withKey = (object: object, key: string, value: unknown) => ({ ...object, [key]: value });

const junk: fc.Arbitrary<unknown> = fc.oneof(
  mostly(text, longText, 10),
  fc.constantFrom(...AWKWARD_NUMBERS),
  fc.constantFrom(null, true, false, [], {}, [null], nested(58), nested(70)),
  fc.tuple(word, fc.constantFrom({ polluted: true }, null, 1)).map(([key, value]) => withKey({}, key, value)),
  fc.jsonValue({ maxDepth: 2 }),
);

/** Values that make sense for a field, by a pattern for its name. */
export type Hints = [name: RegExp, values: unknown[]][];

export function fitting(schema: any, hints: Hints, name = ""): fc.Arbitrary<any> {
  if ("const" in schema) return fc.constant(schema.const);
  if (schema.enum) return fc.constantFrom(...schema.enum);
  const choices = schema.anyOf ?? schema.oneOf;
  if (choices) return fc.oneof(...choices.map((choice: unknown) => fitting(choice, hints, name)));
  if (schema.properties) {
    const fields = Object.entries(schema.properties).map(([key, field]) => {
      const value = fitting(field, hints, key);
      return [key, schema.required?.includes(key) ? value : mostly(fc.constant(undefined), value, 2)];
    });
    return fc.record(Object.fromEntries(fields));
  }
  if (schema.type === "array") return fc.array(fitting(schema.items ?? {}, hints, name), { maxLength: 2 });
  if (schema.type === "boolean") return fc.boolean();
  if (schema.type === "integer" || schema.type === "number") return number;
  const any = schema.type === "string" ? mostly(text, longText, 20) : junk;
  const hinted = hints.find(([pattern]) => pattern.test(name))?.[1];
  return hinted ? mostly(fc.constantFrom(...hinted), any, 12) : any;
}

const edit = fc.record({
  place: fc.nat(),
  kind: fc.constantFrom("replace", "replace", "append", "remove", "add"),
  key: fc.constantFrom("__proto__", "constructor", "toString", "toJSON", "then", "\0"),
  value: junk,
  suffix: text,
});

/** With one to three values replaced, lengthened, removed or added, at any depth. */
export const mutated = (values: fc.Arbitrary<unknown>): fc.Arbitrary<any> =>
  fc.tuple(values, fc.array(edit, { minLength: 1, maxLength: 3 })).map(([first, edits]) =>
    edits.reduce((whole, { place, kind, key, value, suffix }) => {
      const paths = pathsIn(whole);
      return changedAt(whole, paths[place % paths.length], (old) => {
        if (kind === "remove" && old !== whole) return undefined;
        if (kind === "append" && typeof old === "string") return old + suffix;
        return kind === "add" && old?.constructor === Object ? withKey(old, key, value) : value;
      });
    }, first),
  );

export const sometimesMutated = (values: fc.Arbitrary<unknown>, weight = 2) => mostly(values, mutated(values), weight);

/** As JSON, which now and then is cut short or has stray bytes in it. */
export const asBytes = (values: fc.Arbitrary<unknown>): fc.Arbitrary<Buffer> => {
  const whole = values.map((value) => Buffer.from(JSON.stringify(value)));
  const damaged = fc
    .tuple(whole, fc.nat(), fc.constantFrom(...AWKWARD_BYTES), fc.constantFrom(0, 0, 1, Infinity))
    .map(([bytes, place, stray, lost]) => {
      const at = place % bytes.length;
      return Buffer.concat([bytes.subarray(0, at), Buffer.from(stray), bytes.subarray(at + lost)]);
    });
  return mostly(whole, damaged, 15);
};

/** Without fast-check's bias towards small values, which would mostly pick the first of everything. */
export const sample = <Value>(values: fc.Arbitrary<Value>, seed: number, count: number): Value[] =>
  fc.sample(values, { seed, numRuns: count, unbiased: true });

function pathsIn(value: unknown): string[][] {
  const children = typeof value === "object" && value !== null ? Object.entries(value) : [];
  return [[], ...children.flatMap(([key, child]) => pathsIn(child).map((path) => [key, ...path]))];
}

function changedAt(value: any, [key, ...rest]: string[], change: (old: any) => unknown): unknown {
  if (key === undefined) return change(value);
  const child = changedAt(value[key], rest, change);
  return Array.isArray(value) ? value.with(Number(key), child) : withKey(value, key, child);
}
