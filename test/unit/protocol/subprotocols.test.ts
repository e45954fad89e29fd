import fc from "fast-check";
import { expect, test } from "vitest";
import { subprotocolsFor, tokenOffered } from "../../../src/protocol/subprotocols.ts";

/** What RFC 6455 allows in one. A browser throws on anything else. */
const SUBPROTOCOL = /^[\w!#$%&'*+.^`|~-]+$/;

test("any token can be offered as a subprotocol, and is read back", () => {
  fc.assert(
    fc.property(fc.string({ unit: "grapheme", minLength: 1 }), (token) => {
      const offered = subprotocolsFor(token);
      for (const each of offered) expect(each).toMatch(SUBPROTOCOL);
      expect(tokenOffered(offered.join(", "))).toBe(token);
    }),
    { seed: 1 },
  );
});

test.each([undefined, "", "hostler", "hostler.token.", "not-hostler.token.a"])("%j offers none", (header) => {
  expect(tokenOffered(header)).toBeUndefined();
});
