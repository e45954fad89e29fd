import { expect, test } from "vitest";
import { behaviourTable, withTable } from "../../../scripts/agent-table.ts";

function reportOf(second: object) {
  const passed = { title: "steers", status: "passed", meta: {} };
  const assertionResults = [
    { ...passed, ancestorTitles: ["one"] },
    { ...passed, ancestorTitles: ["two"], ...second },
  ];
  return { testResults: [{ name: "/repo/test/conformance/turns.test.ts", assertionResults }] };
}

test("a cell says when the host stands in for the runtime", () => {
  expect(behaviourTable(reportOf({ meta: { instead: "host" } })).split("\n")).toEqual([
    "| Area | Behaviour | `one` | `two` |",
    "| --- | --- | --- | --- |",
    "| turns | steers | yes | by the host |",
  ]);
});

test.for([{ status: "failed" }, { status: "skipped" }, { title: "forks" }])("no table is made from %o", (second) => {
  expect(() => behaviourTable(reportOf(second))).toThrow('"steers" did not pass on two');
});

test("a test of no one agent gets no row, but must pass", () => {
  const mixed = { ancestorTitles: [], title: "fans out" };

  expect(behaviourTable(reportOf(mixed))).not.toContain("fans out");
  expect(() => behaviourTable(reportOf({ ...mixed, status: "failed" }))).toThrow('"fans out" did not pass');
});

test("no table is made from a run that never began", () => {
  expect(() => behaviourTable({ testResults: [] })).toThrow("holds no test");
});

test("only what lies between the markers is replaced", () => {
  const page = (table: string) => `Above\n<!-- behaviours -->\n\n${table}\n\n<!-- behaviours -->\nBelow`;

  expect(withTable(page("old"), "new")).toBe(page("new"));
  expect(() => withTable("No markers", "new")).toThrow("needs two lines");
});
