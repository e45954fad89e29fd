import fc from "fast-check";
import { expect, test } from "vitest";
import { arrange, compareTexts, hunkOf, paired } from "../../web/src/changes/diff/lines.ts";

const RUNS = { seed: 1, numRuns: 200 };
const text = fc.array(fc.constantFrom("a", "b", "c", "", "a", "a"), { maxLength: 40, size: "max" });
const joined = (lines: string[]) => lines.map((line) => `${line}\n`).join("");
const side = (changes, without: string) => changes.filter(({ type }) => type !== without).map(({ content }) => content);

test("a diff holds both texts in order, paired or not", () => {
  fc.assert(
    fc.property(text, text, (before, after) => {
      const lines = compareTexts(joined(before), joined(after));
      for (const changes of [lines, paired(hunkOf(lines)).changes]) {
        expect([side(changes, "insert"), side(changes, "delete")]).toEqual([before, after]);
      }
    }),
    RUNS,
  );
});

test("no change is folded away, and what does not fit is counted", () => {
  fc.assert(
    fc.property(text, text, fc.integer({ min: 1, max: 50 }), (before, after, maxLines) => {
      const lines = compareTexts(joined(before), joined(after));
      const shownWithin = (limit: number) => {
        const { stretches, hidden } = arrange(lines, () => false, limit);
        return { shown: stretches.flatMap(({ hunk }) => hunk?.changes ?? []), hidden };
      };
      const [all, some] = [shownWithin(Infinity), shownWithin(maxLines)];
      expect(lines.filter((line) => line.type !== "normal" && !all.shown.includes(line))).toEqual([]);
      expect(some).toEqual({ shown: all.shown.slice(0, maxLines), hidden: Math.max(0, all.shown.length - maxLines) });
    }),
    RUNS,
  );
});

test("a change of line ending alone is a change", () => {
  expect(compareTexts("a\nb", "a\r\nb").map(({ type, content }) => `${type} ${content}`)).toEqual([
    "delete a",
    "insert a",
    "normal b",
  ]);
});
