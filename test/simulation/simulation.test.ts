import { expect, test } from "vitest";
import { simulate } from "./simulate.ts";

const SEEDS_PER_TEST = 25;
const firstSeeds = Array.from({ length: 8 }, (_, index) => index * SEEDS_PER_TEST);

test.each(firstSeeds)(`delegation keeps its guarantees for ${SEEDS_PER_TEST} seeds from %i`, async (first) => {
  for (let seed = first; seed < first + SEEDS_PER_TEST; seed++) {
    const { failure } = await simulate(seed);
    if (failure) expect.fail(failure);
  }
});

test("a seed gives the same run every time", async () => {
  for (const seed of [1, 2, 3]) expect(await simulate(seed)).toEqual(await simulate(seed));
});
