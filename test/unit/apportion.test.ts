import fc from "fast-check";
import { expect, test } from "vitest";
import { apportion, unreserved } from "../../src/fleet/errands/amounts.ts";

const claim = fc.record({ left: fc.integer({ min: -5, max: 40 }), isActive: fc.boolean(), wants: fc.boolean() });
const demand = fc.record({
  remaining: fc.integer({ min: -5, max: 100 }),
  isCap: fc.boolean(),
  homeWants: fc.boolean(),
  claims: fc.array(claim, { maxLength: 5 }),
});

test("the home never gives away more than is free, and a holder that must wait sets off a recall", () => {
  const holds = fc.property(demand, (each) => {
    const { remaining, isCap, claims } = each;
    const { gifts, isRecalled } = apportion(each);
    const after = claims.map((claim, index) => ({ ...claim, left: claim.left + gifts[index]! }));

    expect(gifts.every((gift) => gift >= 0 && (isCap || Number.isInteger(gift)))).toBe(true);
    expect(unreserved(remaining, after)).toBeGreaterThanOrEqual(Math.min(0, unreserved(remaining, claims)));
    const isStuck = after.some(({ left, wants, isActive }) => (isCap ? isActive && left <= 0 : wants && left < 1));
    if (isStuck && remaining > 0) expect(isRecalled).toBe(true);
  });
  fc.assert(holds, { seed: 1, numRuns: 2000 });
});

test("a lone holder gets half of a cap", () => {
  const claims = [{ left: 0, isActive: true, wants: false }];
  expect(apportion({ remaining: 1000, isCap: true, homeWants: false, claims })).toEqual({
    gifts: [500],
    isRecalled: false,
  });
});
