import { linkSync, mkdirSync, realpathSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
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
/** Only a read that names a path needs the host. */
const noHost = {};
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
  expect(uses.map((each) => judge(noHost, session(cwd, level), each))).toEqual(verdicts);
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
  expect(judge(noHost, session(folders().cwd, "edits"), write(...paths))).toBe(verdict);
});

test("no path through a link that leaves the folder is an ordinary edit", () => {
  const { cwd } = folders();
  const steps = fc.array(fc.constantFrom(".", "..", "src", "alias", "new", "project", ""), { maxLength: 4 });
  const property = fc.property(steps, steps, (before, after) => {
    const path = [cwd, ...before.filter((step) => step === "." || step === ""), "out", ...after, "file"].join("/");
    return judge(noHost, session(cwd, "edits"), write(path)) === "ask";
  });
  fc.assert(property, { seed: 7, numRuns: 300 });
});

test("an allowance for the session covers what was shown and no more, and not at read-only", () => {
  const { cwd, outside } = folders();
  const allowed = [command("npm test"), write("a.txt")].map((each) => allowanceFor(session(cwd, "ask"), each).key);
  const uses = [command("npm test"), command("npm test; rm x"), write("b.txt"), write(join(outside, "a.txt"))];
  expect(uses.map((each) => judge(noHost, session(cwd, "ask", allowed), each))).toEqual([
    "allow",
    "ask",
    "allow",
    "ask",
  ]);
  expect(uses.map((each) => judge(noHost, session(cwd, "read-only", allowed), each))).toEqual(Array(4).fill("refuse"));
});

describe("a read", () => {
  /** A home folder that holds a project, the data folder, and the settings to which that links. */
  function homeFolder() {
    const home = realpathSync(tempFolder());
    const [cwd, data] = [join(home, "project"), join(home, "share/data")];
    for (const folder of [cwd, join(data, "scratch"), `${data}-worktrees`, join(home, "dotfiles")]) {
      mkdirSync(folder, { recursive: true });
    }
    for (const file of [join(data, "token"), join(home, "dotfiles/hostler.jsonc"), join(cwd, "a.txt")]) {
      writeFileSync(file, "");
    }
    symlinkSync(join(home, "dotfiles/hostler.jsonc"), join(data, "config.jsonc"));
    symlinkSync(join(data, "token"), join(cwd, "soft"));
    symlinkSync(`${data}-worktrees`, join(cwd, "beside"));
    symlinkSync("loop", join(cwd, "loop"));
    linkSync(join(data, "token"), join(cwd, "hard"));
    return { home, cwd, data, host: { options: { dataFolder: data, env: { HOME: home } } } };
  }
  const read = (...paths: string[]) => use({ kind: "read", paths });
  const search = (...searched: string[]) => use({ kind: "read", searched });

  test.each([
    ["a.txt", "allow", "allow"],
    ["a.txt/under-a-file", "allow", "allow"],
    ["~/.ssh/id_ed25519", "allow", "allow"],
    ["~/share/data-worktrees/one", "allow", "allow"],
    ["/process", "allow", "allow"],
    ["~", "allow", "ask"],
    ["..", "allow", "ask"],
    ["/", "allow", "ask"],
    ["~/dotfiles", "allow", "ask"],
    ["~/share/data", "ask", "ask"],
    ["~/share/data/token", "ask", "ask"],
    ["../share/data/not-there-yet", "ask", "ask"],
    ["~/share/data/config.jsonc", "ask", "ask"],
    ["~/dotfiles/hostler.jsonc", "ask", "ask"],
    ["soft", "ask", "ask"],
    ["hard", "ask", "ask"],
    ["beside/../data/token", "ask", "ask"],
    ["beside/../../share/data/token", "ask", "ask"],
    ["loop", "ask", "ask"],
    ["/proc/self/environ", "ask", "ask"],
    ["/proc/self/cwd/file", "ask", "ask"],
  ])("of %s: %s, and a search there: %s", (path, ...verdicts) => {
    const { host, cwd } = homeFolder();
    const uses = [read("a.txt", path), search("a.txt", path)];
    expect(uses.map((each) => judge(host, session(cwd, "ask"), each))).toEqual(verdicts);
  });

  test("of private data is refused, asked about or allowed by level", () => {
    const { host, cwd } = homeFolder();
    const verdicts = ["read-only", "ask", "edits", "full"].map((level) =>
      judge(host, session(cwd, level), read("soft")),
    );
    expect(verdicts).toEqual(["refuse", "ask", "ask", "allow"]);
  });

  test("is free in a session's own folder within the data folder, but not in the data folder itself", () => {
    const { host, data } = homeFolder();
    const uses = [read("a.txt"), search("."), read("../token")];
    const verdicts = uses.map((each) => judge(host, session(join(data, "scratch"), "ask"), each));
    expect(verdicts).toEqual(["allow", "allow", "ask"]);
    expect(judge(host, session(data, "ask"), read("token"))).toBe("ask");
  });

  test("that is allowed for the session covers no other, and nothing at read-only", () => {
    const { host, home } = homeFolder();
    const allowed = [allowanceFor(session(home, "ask"), search(".")).key];
    const uses = [search("."), read("share/data/token")];
    expect(uses.map((each) => judge(host, session(home, "ask", allowed), each))).toEqual(["allow", "ask"]);
    expect(judge(host, session(home, "read-only", allowed), search("."))).toBe("refuse");
  });
});
