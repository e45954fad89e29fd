import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { join as shellLine } from "shlex";
import { expect, onTestFinished, test } from "vitest";
import { launchOptions } from "../../../src/agents/claude/launch-settings.ts";
import { strayHooksNotice } from "../../../src/agents/claude/launcher.ts";
import { makeStandIn } from "../../../src/agents/claude/untrusted-project.ts";

async function setUp({ home = "my home", settings = (_root: string): object => ({}) } = {}) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "hostler-")));
  onTestFinished(() => rmSync(root, { recursive: true }));
  const cwd = join(root, `it's a "$(project)" & \\more`);
  mkdirSync(cwd);
  mkdirSync(join(root, home, ".claude"), { recursive: true });
  writeFileSync(join(root, home, ".claude", "settings.json"), JSON.stringify(settings(root)));
  const { folder, launcher } = await makeStandIn(cwd, { HOME: join(root, home), PATH: process.env.PATH! });
  const run = (line: string, place: string, variables: object) => {
    const env = { PATH: process.env.PATH, SHELL: "/bin/sh", CLAUDE_CODE_SHELL_PREFIX: launcher, ...variables };
    return spawnSync(launcher!, [line], { cwd: place, env, input: "input", encoding: "utf8" });
  };
  // Each as Claude starts it.
  return {
    root,
    cwd,
    folder,
    launcher,
    hook: (line: string) => run(line, folder, { CLAUDE_PROJECT_DIR: folder, CLAUDE_CODE_CHILD_SESSION: "1" }),
    server: (words: string[], env: object) => run(shellLine(words), folder, { CLAUDE_PROJECT_DIR: folder, ...env }),
    command: (line: string) => run(line, root, { CLAUDE_CODE_CHILD_SESSION: "1" }),
  };
}

test("a hook runs in the real folder, with its input and its exit code", async () => {
  const { cwd, hook } = await setUp();

  const result = hook('printf "%s\\n" "$PWD" "$CLAUDE_PROJECT_DIR"; cat; exit 2');

  expect(result).toMatchObject({ stdout: `${cwd}\n${cwd}\ninput`, stderr: "", status: 2 });
});

test("a server takes the launcher's process, and has the real folder in its arguments and variables", async () => {
  const { cwd, folder, server } = await setUp();
  const report =
    "JSON.stringify([process.pid, process.cwd(), process.argv.slice(1), process.env.DATA, process.env['a.b']])";

  const { pid, stdout } = server([process.execPath, "-p", report, `${folder}/src`, "", "$HOME *"], {
    DATA: `${folder}/data`,
    "a.b": "kept",
  });

  expect(JSON.parse(stdout)).toEqual([pid, cwd, [`${cwd}/src`, "", "$HOME *"], `${cwd}/data`, "kept"]);
});

test("the agent's command stays where it is, and does not inherit the prefix", async () => {
  const { root, command } = await setUp();

  expect(command('echo "$PWD$CLAUDE_PROJECT_DIR$CLAUDE_CODE_SHELL_PREFIX"').stdout).toBe(`${root}\n`);
});

test("the user's own prefix still gets every line", async () => {
  const { root, cwd, hook, command } = await setUp({
    settings: (folder) => ({ env: { CLAUDE_CODE_SHELL_PREFIX: `${folder}/my prefix --log` } }),
  });
  writeFileSync(join(root, "my prefix"), '#!/bin/sh\nprintf "%s|" "$PWD" "$@"', { mode: 0o700 });

  expect([hook("a b").stdout, command("c d").stdout]).toEqual([`${cwd}|--log|a b|`, `${root}|--log|c d|`]);
});

test("there is no launcher at a path that Claude would cut in two", async () => {
  expect((await setUp({ home: "Drive - Work" })).launcher).toBeUndefined();
});

test("the person is told of the hooks that the launcher cannot move", () => {
  const line = { type: "command", displayText: "make lint", editable: { config: {} } };
  const direct = { type: "command", displayText: "guard", editable: { config: { args: [] } } };
  const others = [
    { type: "http", displayText: "web" },
    { ...direct, disabled: true as const },
  ];

  expect(strayHooksNotice([line, ...others], true)).toBeUndefined();
  expect(strayHooksNotice([line, direct], true)).toContain('folder: "guard". ');
  expect(strayHooksNotice([line, direct], false)).toContain('folder: "make lint", "guard". ');
});

test("Claude's sandbox may read the script, and is otherwise left as the user has set it", async () => {
  const { cwd, folder, launcher } = await setUp();
  const context = { cwd, start: { kind: "new" }, settings: { level: "ask" }, credential: { env: {} }, tools: [] };

  const { settings } = launchOptions(context, undefined, { folder, launcher });

  expect(settings.sandbox).toEqual({ filesystem: { allowRead: [launcher] } });
});
