import { expect, test } from "vitest";
import { isConfined } from "./confinement.ts";
import { Round } from "./round.ts";
import { TARGETS } from "./targets/index.ts";

const SEEDS = [0, 1];

test.each(Object.keys(TARGETS))("bad input for %s does no harm", async (name) => {
  for (const seed of SEEDS) expect((await new Round(seed).play(TARGETS[name])).faults).toEqual([]);
});

test.each(["/a", " /a", "see @/a", "~", "a/../b", "{{folderUri}}.\t./a", "{{folderUri}}%2E%2e", "FI\nLE:a"])(
  "an input that holds %j is never tried",
  (path) => {
    const asBytes = (value: object) => Buffer.from(JSON.stringify(value));
    expect([{ a: [path] }, { [path]: 1 }, { a: "{{folder}}a/b" }].map(asBytes).map(isConfined)).toEqual([
      false,
      false,
      true,
    ]);
  },
);
