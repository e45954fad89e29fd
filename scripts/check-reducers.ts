// Checks the reducers against a folder of AHP fixtures: `reducers/*.json`, corrected by `outdated.json` if it has one.
import { deepStrictEqual } from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import jsonPatch, { type Operation } from "fast-json-patch";
import { messageOf } from "../src/protocol/errors.ts";
import { type ChannelAction, type ChannelKind, type ChannelState, reduce } from "../src/protocol/reducers/index.ts";

interface Fixture {
  reducer: ChannelKind;
  initial: ChannelState<ChannelKind>;
  actions: ChannelAction<ChannelKind>[];
  expected: ChannelState<ChannelKind>;
}

/** By file name, the patch that brings a fixture up to date, or null for one that no longer applies. */
function readCorrections(folder: string): Map<string, Operation[] | null> {
  const path = join(folder, "outdated.json");
  const outdated: { file: string; patch: Operation[] | null }[] = existsSync(path)
    ? JSON.parse(readFileSync(path, "utf8")).outdated
    : [];
  return new Map(outdated.map(({ file, patch }) => [file, patch]));
}

function check(path: string, correction: Operation[]): void {
  const corrected = jsonPatch.applyPatch(JSON.parse(readFileSync(path, "utf8")), correction, true).newDocument;
  // Fixtures write null for an absent key. Freezing them exposes a reducer that changes its input.
  const { reducer, initial, actions, expected }: Fixture = JSON.parse(JSON.stringify(corrected), (_key, value) =>
    value === null ? undefined : Object.freeze(value),
  );
  deepStrictEqual(
    actions.reduce((state, action) => reduce(reducer, state, action), initial),
    expected,
  );
}

const [folder] = process.argv.slice(2);
if (!folder || !existsSync(join(folder, "reducers"))) {
  console.error("Usage: tsx scripts/check-reducers.ts FOLDER, where FOLDER holds reducers/*.json");
  process.exit(2);
}

const corrections = readCorrections(folder);
const count = { passed: 0, failed: 0, obsolete: 0 };
for (const name of readdirSync(join(folder, "reducers")).filter((file) => file.endsWith(".json"))) {
  const correction = corrections.get(`reducers/${name}`);
  if (correction === null) {
    count.obsolete++;
    continue;
  }
  try {
    check(join(folder, "reducers", name), correction ?? []);
    count.passed++;
  } catch (error) {
    count.failed++;
    console.error(`FAIL ${name}\n${messageOf(error)}\n`);
  }
}
console.log(`${count.passed} passed, ${count.failed} failed, ${count.obsolete} obsolete`);
if (count.failed > 0 || count.passed === 0) process.exitCode = 1;
