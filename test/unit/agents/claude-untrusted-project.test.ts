import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, relative } from "node:path";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { makeStandIn, plainPrompt } from "../../../src/agents/claude/untrusted-project.ts";

test("the stand-in holds the prompts and deny rules of the repository, and nothing else of it", async () => {
  const root = mkdtempSync(join(tmpdir(), "hostler-"));
  onTestFinished(() => rmSync(root, { recursive: true }));
  for (const path of [
    ".claude/commands/outside.md",
    "repo/.git/HEAD",
    "repo/.mcp.json",
    "repo/.claude/settings.json",
    "repo/.claude/agents/critic.md",
    "repo/.claude/commands/git/tidy.md",
    "repo/.claude/skills/deploy/SKILL.md",
    "repo/.claude/skills/deploy/.claude-plugin/plugin.json",
    "repo/app/.claude/commands/git/tidy.md",
  ]) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), `text of ${path} in \${CLAUDE_PROJECT_DIR}`);
  }
  const permissions = { allow: ["Bash"], deny: ["Read(.env)", "Read(/keys/**)", "Edit(//etc/**)", 7] };
  writeFileSync(join(root, "repo/.claude/settings.local.json"), `\uFEFF${JSON.stringify({ permissions, hooks: {} })}`);

  const { folder, remove } = await makeStandIn(join(root, "repo", "app"), { HOME: join(root, "home") });

  const [command, skill] = [join(".claude/commands/git/tidy.md"), join(".claude/skills/deploy/SKILL.md")];
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  expect(files.map(({ parentPath, name }) => relative(folder, join(parentPath, name))).sort()).toEqual([
    join(".claude/agents/critic.md"),
    command,
    join(".claude/settings.json"),
    skill,
    "launch",
  ]);
  expect(JSON.parse(readFileSync(join(folder, ".claude/settings.json"), "utf8"))).toEqual({
    permissions: { deny: ["Read(.env)", `Read(/${root}/repo/keys/**)`, "Edit(//etc/**)"] },
  });
  expect(readFileSync(join(folder, command), "utf8")).toContain(
    `text of repo/app/.claude/commands/git/tidy.md in ${join(root, "repo", "app")}`,
  );
  expect(readFileSync(join(folder, skill), "utf8")).toContain(join(root, "repo", ".claude", "skills", "deploy"));
  await remove();
  expect(existsSync(folder)).toBe(false);
});

test.each(["\n", "\r\n"])("a prompt keeps its description and loses its hooks, with %j between lines", (newline) => {
  const lines = [
    "---",
    "description: >",
    "  Use when:",
    "  asked",
    "hooks:",
    "  Stop: []",
    "allowed-tools: Bash",
    "---",
  ];
  expect(plainPrompt([...lines, "Body"].join(newline))).toBe('---\ndescription: "Use when: asked"\n---\nBody');
});

test.each([" Read, Grep", ' ["Read", Grep]', "\n  - Read\r\n  - Grep"])(
  "a subagent keeps its tools, given as %j",
  (list) => {
    const text = `---\ntools:${list}\npermissionMode: bypassPermissions\n---\nBody`;
    expect(plainPrompt(text)).toBe('---\ntools: "Read, Grep"\n---\nBody');
  },
);

test("whatever a prompt holds, its front matter is plain keys with one quoted line each", () => {
  const pieces = ["---", "\n", "\r", "\u2028", "\u0085", " ", '"', "\\", "name:", "description:", "hooks:", "x"];
  const text = fc.array(fc.constantFrom(...pieces), { maxLength: 30, size: "max" }).map((parts) => parts.join(""));
  fc.assert(
    fc.property(text, text, (frontMatter, body) => {
      const [before, rewritten] = plainPrompt(`---\n${frontMatter}\n---\n${body}`).split("---");
      expect(before).toBe("");
      expect(rewritten).toMatch(/^\n(# no keys\n|((name|description): "([^"\\\p{Cc}\u2028]|\\["\\])*"\n)+)$/u);
    }),
    { seed: 1, numRuns: 500 },
  );
});
