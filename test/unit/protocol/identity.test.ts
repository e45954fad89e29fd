import fc from "fast-check";
import { expect, test } from "vitest";
import { chatUri, openLink, parseTarget, sessionUri } from "../../../src/protocol/identity.ts";

const RUNS = { seed: 1, numRuns: 200 };
const legacyChat = (name, session) => `ahp-chat://${name}/${Buffer.from(session).toString("base64url")}`;
const escapeAll = (text) => Buffer.from(text).toString("hex").replace(/../g, "%$&");
const respelled = (id) => [id, id.toUpperCase(), escapeAll(id)];

test("every spelling of a session gives its id", () => {
  const property = fc.property(fc.uuid(), (session) => {
    const spellings = respelled(session).flatMap((id) => [
      sessionUri(id),
      ` ${sessionUri(id)}/\n`,
      `AHP-SESSION://${id}`,
      `claude:/${id}`,
      `agent-host-session://codex/${id}`,
      `agent-host-session://ahp-session/${id}?chat=default#top`,
      legacyChat("default", sessionUri(id)),
      legacyChat("default", `copilotcli:/${id}`),
    ]);
    for (const spelling of spellings) expect(parseTarget(spelling), spelling).toEqual({ kind: "session", session });
  });
  fc.assert(property, RUNS);
});

test("every spelling of a peer chat gives its id", () => {
  const property = fc.property(fc.uuid(), fc.uuid(), (session, chat) => {
    for (const id of respelled(chat)) {
      expect(parseTarget(chatUri(id))).toEqual({ kind: "chat", chat });
      expect(parseTarget(id)).toEqual({ kind: "id", id: chat });
      const within = [`agent-host-session://claude/${session}?x=1&chat=${id}`, legacyChat(id, sessionUri(session))];
      for (const spelling of within) expect(parseTarget(spelling)).toEqual({ kind: "chat", chat, session });
    }
  });
  fc.assert(property, RUNS);
});

test("a link leads back to what it was made for, whatever the ids hold", () => {
  const id = fc.string({ unit: "grapheme", minLength: 1 }).map((text) => text.toLowerCase());
  const property = fc.property(id, id, (session, chat) => {
    expect(parseTarget(openLink(session))).toEqual({ kind: "session", session });
    expect(parseTarget(openLink(session, chat))).toEqual({ kind: "chat", chat, session });
  });
  fc.assert(property, RUNS);
});

test.each([
  "",
  "two words",
  "ahp-root://",
  "ahp-session:/",
  "ahp-session:/%zz",
  "ahp-session:/a/annotations",
  "ahp-chat://default/a",
  legacyChat("default", "not a URI"),
  "agent-host-session://ahp-session/a?chat=",
])("%j names nothing", (spelling) => {
  expect(parseTarget(spelling)).toBeUndefined();
});

test("any text gives a target with no empty id, or nothing", () => {
  const prefix = fc.constantFrom("", "ahp-chat:/", "ahp-chat://default/", "agent-host-session://a/", "x:/");
  const property = fc.property(prefix, fc.string({ unit: "binary" }), (start, rest) => {
    expect(Object.values(parseTarget(start + rest) ?? {})).not.toContain("");
  });
  fc.assert(property, RUNS);
});
