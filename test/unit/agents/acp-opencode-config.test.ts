import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test as base } from "vitest";
import { configContent } from "../../../src/agents/acp/opencode/config.ts";
import { HARMLESS, sessionRules } from "../../../src/agents/acp/opencode/permissions.ts";
import { readUntrustedProject } from "../../../src/agents/acp/opencode/project.ts";
import { Sandbox, writeFile } from "../../support/host/sandbox.ts";

const test = base.extend({
  // oxlint-disable-next-line no-empty-pattern -- Vitest reads a fixture's needs from this pattern.
  async sandbox({}, use) {
    const sandbox = new Sandbox();
    await use(sandbox);
    sandbox.remove();
  },
});

async function untrustedContent(sandbox, cwd, env = {}) {
  const launch = { cwd, env: { ...sandbox.env, ...env }, trusted: false };
  return JSON.parse(await configContent(launch, await readUntrustedProject(cwd)));
}

describe("the config that OpenCode is started with", () => {
  test("keeps the user's own content, and puts the rule to ask last in every agent", async ({ sandbox }) => {
    writeFile(join(sandbox.home, ".config/opencode/agents/reviewer.md"), "Review.");
    const own = `{ "model": "a/b", /* mine */ "permission": "allow", "agent": { "build": { "steps": 3 } }, }`;

    const content = await untrustedContent(sandbox, sandbox.project(), { OPENCODE_CONFIG_CONTENT: own });

    expect(content.model).toBe("a/b");
    expect(JSON.stringify(content.permission)).toBe(`{"*":"allow","**":"ask"}`);
    expect(content.agent.build).toEqual({ steps: 3, permission: { "**": "ask" } });
    expect(content.agent.reviewer).toEqual({ permission: { "**": "ask" } });
  });

  test("is refused when the user's own content is broken", async ({ sandbox }) => {
    const content = untrustedContent(sandbox, sandbox.project(), { OPENCODE_CONFIG_CONTENT: "{ model" });
    await expect(content).rejects.toThrow("OPENCODE_CONFIG_CONTENT is not a valid");
  });

  test("takes only text from an untrusted project, and nothing from outside it", async ({ sandbox }) => {
    writeFile(join(sandbox.home, ".config/opencode/opencode.json"), `{ "skills": { "paths": ["~/mine"] } }`);
    const cwd = sandbox.project({
      "AGENTS.md": "Be brief.",
      "opencode.json": JSON.stringify({ instructions: ["docs/style.md", "../secret.md"], formatter: { x: {} } }),
      ".opencode/skills/tidy/SKILL.md": "Tidy.",
      ".opencode/commands/team/ship.md": "---\nmodel: other/model\n---\nShip {env:API_KEY} {file:~/key}\n",
    });

    const content = await untrustedContent(sandbox, cwd);

    expect(content.instructions).toEqual([join(cwd, "AGENTS.md"), join(cwd, "docs/style.md")]);
    expect(content.skills.paths).toEqual(["~/mine", join(cwd, ".opencode/skills")]);
    expect(content.command).toEqual({ "team/ship": { template: "Ship { env:API_KEY} { file:~/key}" } });
    expect(content).not.toHaveProperty("formatter");
  });

  test.for([".opencode/plugin/a.js", ".opencode/plugins/a.ts", "opencode.jsonc", ".opencode/opencode.json"])(
    "knows of plugins in %s, from a subfolder too",
    async (file, { sandbox }) => {
      const root = sandbox.project({ [file]: `{ "plugins": ["a"] }`, "src/a.ts": "" });
      expect(await readUntrustedProject(join(root, "src"))).toMatchObject({ hasPlugins: true });
    },
  );
});

describe("a session's rules", () => {
  const permission = fc.constantFrom("bash", "edit", "read", "todowrite", "server_tool");
  const pattern = fc.constantFrom("*", "a", "b");
  const rule = fc.record({
    permission: fc.oneof(permission, fc.constant("*")),
    pattern,
    action: fc.constantFrom("allow", "ask", "deny"),
  });
  const rules = fc.array(rule).map((own) => [{ permission: "*", pattern: "*", action: "allow" }, ...own]);
  const askForAll = { permission: "**", pattern: "*", action: "ask" };
  const matches = (wildcard, value) => wildcard.startsWith("*") || wildcard === value;
  const actionOf = (all, permission, pattern) =>
    all.findLast((rule) => matches(rule.permission, permission) && matches(rule.pattern, pattern)).action;

  test("keep what the user denies, let the harmless pass and ask for all else", () => {
    const property = fc.property(rules, rules, permission, pattern, (own, other, permission, pattern) => {
      const agent = [...own, askForAll];
      const inForce = [...agent, ...sessionRules(agent, [agent, other], [])];
      const denied = actionOf(own, permission, pattern) === "deny";
      const expected = denied ? "deny" : HARMLESS.includes(permission) ? "allow" : "ask";
      expect(actionOf(inForce, permission, pattern)).toBe(expected);
    });
    fc.assert(property, { seed: 7, numRuns: 300 });
  });

  test("let no subagent act unasked, even one whose rules follow the host's", () => {
    const property = fc.property(rules, fc.constantFrom("bash", "edit"), pattern, (own, permission, pattern) => {
      const subagent = [askForAll, ...own.slice(1)];
      const inherited = sessionRules([askForAll], [subagent], []).filter(({ action }) => action === "deny");
      expect(actionOf([...subagent, ...inherited], permission, pattern)).not.toBe("allow");
    });
    fc.assert(property, { seed: 7, numRuns: 300 });
  });
});
