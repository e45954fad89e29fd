// The `hostler` command with a hosted agent's credential in its environment.
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readHostRecord } from "../../src/config/host-record.ts";
import { Command } from "../support/host/index.ts";
import { McpCaller } from "../support/host/mcp.ts";
import { scriptedHost } from "../support/host/scripted-host.ts";

async function inAgent(options = {}) {
  const host = await scriptedHost();
  const folder = host.sandbox.project();
  const [chat, turn] = await host.begin("lead", { folder, ...options });
  const place = { cwd: folder, env: { ...host.sandbox.env, ...turn.context.credential.env } };
  const spawn = (args: string[], env = {}) => new Command(args, { ...place, env: { ...place.env, ...env } });
  return { host, chat, turn, place, spawn, run: (args: string[], env = {}) => spawn(args, env).finished };
}

test("run, send, wait, cancel and rm act as the chat, within its task's limits", async () => {
  const { host, chat, run } = await inAgent({ terms: { limits: { created: 2 } } });

  const running = run(["run", "--agent", "beta", "count"]);
  const child = await host.turn("count");
  child.end("Seven.");
  expect(await running).toMatchObject({ code: 0, stdout: "Seven.\n" });
  expect(child.text).toContain("Message from another agent");

  const id = (await run(["run", "--detach", "dig"])).stdout.trim();
  await host.turn("dig");
  expect((await run(["send", id, "deeper"])).stdout).toBe("Sent: queued.\n");
  expect((await run(["cancel", id])).stdout).toBe("Cancelled the work of 1 chat.\n");
  expect(await run(["wait", id])).toMatchObject({ code: 5 });
  const sending = run(["send", id, "--wait", "--json", "again"]);
  (await host.turn("again")).fail("Hit rock.");
  expect(await sending).toMatchObject({ code: 1, stdout: expect.stringContaining('"error": "Hit rock."') });
  expect(await run(["rm", id])).toEqual({ code: 0, stdout: expect.stringMatching(/^Deleted/), stderr: "" });

  expect(await run(["run", "more"])).toMatchObject({ code: 4, stderr: expect.stringContaining("created 2 of 2") });
  expect((await run(["send", chat.uri, "hi"])).stderr).toContain("cannot message itself");
});

test("ls, models, search, diff and merge read every page of their tools", async () => {
  const { host, run, place } = await inAgent();
  const running = run(["run", "--worktree", "--json", "write"]);
  const child = await host.turn("write");
  const text = "oats é\n".repeat(3000);
  writeFileSync(join(child.context.cwd, "oats.txt"), text);
  child.end("Marmots fed.");
  const { chat } = JSON.parse((await running).stdout);

  const [ls, models, search, stat, patch] = await Promise.all(
    [
      ["ls"],
      ["models", "--agent", "beta"],
      ["search", "marmots", "--since", "1d"],
      ["diff", chat, "--stat"],
      ["diff", chat],
    ].map((args) => run(args)),
  );
  expect(ls.stdout).toMatch(/alpha +idle +write\n.*alpha +inProgress +lead\n$/);
  expect(models.stdout).toMatch(/beta +m-1 +Model One\n$/);
  expect(JSON.parse(search.stdout).hits).toMatchObject([{ title: "write" }]);
  expect(stat.stdout).toMatch(/\+3000 -0 +oats\.txt\n$/);
  expect(patch.stdout.endsWith(text.replaceAll("oats", "+oats"))).toBe(true);
  expect((await run(["merge", chat])).stdout).toContain("Merged oats.txt");
  expect(existsSync(join(place.cwd, "oats.txt"))).toBe(true);
});

test("a command asks where its chat would, cannot answer that, and withdraws it when it is ended", async () => {
  const { host, chat, spawn, run } = await inAgent({ level: "ask" });
  const asking = spawn(["run", "never"]);
  const [, target] = await asking.printed(/hostler approve (\w+)/);

  expect(await run(["approve", target])).toMatchObject({ code: 1, stderr: expect.stringContaining("Only a person") });
  expect((await host.task(chat.uri)).chats).toMatchObject([{ phase: "needsPerson" }]);
  asking.child.kill();
  await host.taskWhen(chat.uri, ({ chats }) => chats[0].phase === "running");
  expect(host.turns).toHaveLength(1);
});

test("nothing falls back on the person's token, or starts another host", async () => {
  const { host, chat, run } = await inAgent();
  const empty = host.sandbox.folder();
  const { url } = readHostRecord(host.sandbox.data)!;
  const stale = { HOSTLER_AGENT_URL: "ws://elsewhere.invalid" };
  const refusals: [string[], RegExp, object?][] = [
    [[], /Only a person/],
    [["vscode", "--print"], /Only a person can run `hostler vscode`/],
    [["extend", chat.uri, "--url", url], /Only a person/],
    [["agents", "add", "claude"], /Only a person can run `hostler agents add`/],
    [["mcp", "--http"], /Only a person can give `hostler mcp` --http/],
    [["run", "--grant", "full", "go"], /Only a person can give `hostler run` --grant/],
    [["ls", "--data", empty], /--data can name only/],
    [["ls"], /token is missing or wrong/, { HOSTLER_AGENT_TOKEN: "revoked" }],
    [["ls", "--data", host.sandbox.data], /--data can name only/, stale],
    [["ls", "--url", url], /token/, stale],
  ];
  for (const [args, reason, env] of refusals) {
    const { code, stdout, stderr } = await run(args, env);
    expect({ args, failed: code !== 0, stdout, stderr }).toEqual({
      args,
      failed: true,
      stdout: "",
      stderr: expect.stringMatching(reason),
    });
  }
  expect((await run(["ls"], { HOSTLER_DATA: empty })).stdout).toContain("lead");
  expect(readHostRecord(empty)).toBeUndefined();
});

test("`hostler mcp` is the chat itself, whatever level its options name", async () => {
  const { chat, turn, place } = await inAgent({ level: "read-only" });
  const caller = await McpCaller.stdio(place, ["--permissions", "full"]);

  const { data } = await caller.call("get_current_session");
  expect(data).toMatchObject({ currentChat: chat.uri, permissionLevel: "read-only" });
  turn.end();
  await expect.poll(async () => (await caller.attempt("list_sessions")).text).toMatch(/turn has ended/);
});

test("show reads a chat through its tool, and the commands that look after the machine are refused", async () => {
  const { chat, run } = await inAgent();

  expect((await run(["show", chat.uri])).stdout).toContain("lead");
  expect(await run(["show", "lead"])).toMatchObject({ code: 1, stderr: expect.stringContaining("no session or chat") });
  expect(await run(["__complete", "show", ""])).toMatchObject({ stdout: "" });
  for (const args of [["attach"], ["logs"], ["doctor"], ["service", "install"]]) {
    expect((await run(args)).stderr).toContain("Only a person can run");
  }
});
