// Streamed text is merged into the journal's last row, as JSON text.
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { Database } from "../../../src/store/database.ts";
import { TurnTable } from "../../../src/store/turns.ts";

const CHATS = ["one", "other"];

function openJournal() {
  const database = new Database(":memory:");
  onTestFinished(() => database.close());
  database.run("PRAGMA foreign_keys = OFF");
  const turns = new TurnTable(database);
  for (const chat of CHATS) turns.open(chat, { ordinal: 0, cause: { task: "task" } }, { id: "turn" });
  return { database, turns };
}

/** Each code unit with its part, which is all that merging must keep. */
const units = (actions) => actions.flatMap(({ content, ...place }) => content.split("").map((unit) => [place, unit]));

test("merged deltas read back as the same text in the same parts", () => {
  const { database, turns } = openJournal();
  const delta = fc.record({
    type: fc.constantFrom("chat/delta", "chat/reasoning"),
    turnId: fc.constant("turn"),
    partId: fc.constantFrom("p", 'p"', "p1"),
    content: fc.string({ unit: fc.constantFrom(...'a"}\\\0\né鷺', "\ud83d", "\ude00", "x".repeat(200)) }),
  });
  const isKept = fc.property(fc.array(fc.tuple(fc.constantFrom(...CHATS), delta), { size: "medium" }), (sent) => {
    database.run("DELETE FROM journal");
    for (const [chat, action] of sent) turns.append(chat, action, 1);
    for (const chat of CHATS) {
      const own = sent.flatMap(([to, action]) => (to === chat ? action : []));
      expect(JSON.stringify(units(turns.running(chat, 0).actions))).toBe(JSON.stringify(units(own)));
    }
  });
  fc.assert(isKept, { seed: 7, numRuns: 30 });
});

test("a long reply takes few rows, and its last activity is that of its last delta", () => {
  const { turns } = openJournal();

  for (let atMs = 1; atMs <= 200; atMs++) {
    turns.append("one", { type: "chat/delta", turnId: "turn", partId: "p", content: "word " }, atMs);
  }

  expect(turns.running("one", 0).actions).toHaveLength(3);
  expect(turns.lastActivityMs("one")).toBe(200);
});
