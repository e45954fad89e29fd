import fc from "fast-check";
import { expect, test } from "vitest";
import { changesetUri, parseChangesetUri } from "../../../src/protocol/changesets.ts";

const turnId = fc.oneof(fc.string({ unit: "grapheme", minLength: 1 }), fc.constant("a/changeset/turn/%2F"));
const scopes = fc.oneof(
  fc.record({ kind: fc.constantFrom("session", "branch", "uncommitted") }),
  fc.record({ kind: fc.constant("turn"), turnId }),
  fc.record({ kind: fc.constant("compare-turns"), originalTurnId: turnId, modifiedTurnId: turnId }),
);

test("a changeset's URI gives back its owner and scope, whatever a turn is called", () => {
  const owners = fc.uuid().map((id) => `ahp-chat:/${id}`);
  const property = fc.property(owners, scopes, (owner, scope) => {
    expect(parseChangesetUri(changesetUri(owner, scope))).toEqual({ owner, scope });
  });
  fc.assert(property, { seed: 1 });
});

test.each(["", "other", "turn/", "turn/%", "compare/one", "session/more"])("%j names no changeset", (path) => {
  expect(parseChangesetUri(`ahp-chat:/one/changeset/${path}`)).toBeUndefined();
});
