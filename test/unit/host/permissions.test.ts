import { mkdirSync, realpathSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { allowanceFor, judge } from "../../../src/host/permissions.ts";
import { tempFolder } from "../temp-folder.ts";

function folders() {
  const root = realpathSync(tempFolder());
  const [cwd, outside] = [join(root, "project"), join(root, "project-other")];
  for (const folder of [cwd, outside, join(cwd, "src")]) mkdirSync(folder);
  symlinkSync(outside, join(cwd, "out"));
  symlinkSync(join(outside, "new.txt"), join(cwd, "dangling"));
  symlinkSync("src", join(cwd, "alias"));
  symlinkSync("loop", join(cwd, "loop"));
  return { cwd, outside };
}

const session = (cwd: string, permissionLevel: string, allowed: string[] = []) => ({
  cwd,
  allowed,
  state: { config: { values: { permissionLevel } } },
});
const use = (effect: object) => ({ id: "1", name: "Tool", title: "", input: {}, effect });
const write = (...paths: string[]) => use({ kind: "write", paths });
const command = (line: string) => use({ kind: "command", command: line });

test.each([
  ["read-only", ["allow", "refuse", "refuse", "refuse", "ask", "refuse"]],
  ["ask", ["allow", "ask", "ask", "ask", "ask", "ask"]],
  ["edits", ["allow", "allow", "ask", "ask", "ask", "ask"]],
  ["full", ["allow", "allow", "allow", "allow", "allow", "allow"]],
])("%s: read, write, write outside, command, network, other", (level, verdicts) => {
  const { cwd, outside } = folders();
  const uses = [
    use({ kind: "read" }),
    write("a.txt"),
    write(join(outside, "a.txt")),
    command("ls"),
    use({ kind: "network" }),
    use({ kind: "other" }),
  ];
  expect(uses.map((each) => judge(session(cwd, level), each))).toEqual(verdicts);
});

test.each([
  [["src/new/deep/file.ts"], "allow"],
  [["alias/file.ts"], "allow"],
  [[".gitignore"], "allow"],
  [["..hidden"], "allow"],
  [["out/file.ts"], "ask"],
  [["dangling"], "ask"],
  [["loop/file"], "ask"],
  [["out/../file.ts"], "ask"],
  [["../project-other/file.ts"], "ask"],
  [["~/file"], "ask"],
  [[".git/hooks/pre-commit"], "ask"],
  [[".GIT/config"], "ask"],
  [[".claude/settings.json"], "ask"],
  [["src/.mcp.json"], "ask"],
  [["a\0b"], "ask"],
  [["src/file.ts", "out/file.ts"], "ask"],
  [[], "ask"],
])("at edits, writing %j: %s", (paths, verdict) => {
  expect(judge(session(folders().cwd, "edits"), write(...paths))).toBe(verdict);
});

test("no path through a link that leaves the folder is an ordinary edit", () => {
  const { cwd } = folders();
  const steps = fc.array(fc.constantFrom(".", "..", "src", "alias", "new", "project", ""), { maxLength: 4 });
  const property = fc.property(steps, steps, (before, after) => {
    const path = [cwd, ...before.filter((step) => step === "." || step === ""), "out", ...after, "file"].join("/");
    return judge(session(cwd, "edits"), write(path)) === "ask";
  });
  fc.assert(property, { seed: 7, numRuns: 300 });
});

test("an allowance for the session covers what was shown and no more, and not at read-only", () => {
  const { cwd, outside } = folders();
  const allowed = [command("npm test"), write("a.txt")].map((each) => allowanceFor(session(cwd, "ask"), each).key);
  const uses = [command("npm test"), command("npm test; rm x"), write("b.txt"), write(join(outside, "a.txt"))];
  expect(uses.map((each) => judge(session(cwd, "ask", allowed), each))).toEqual(["allow", "ask", "allow", "ask"]);
  expect(uses.map((each) => judge(session(cwd, "read-only", allowed), each))).toEqual(Array(4).fill("refuse"));
});
