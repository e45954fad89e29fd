import { once } from "node:events";
import { PassThrough } from "node:stream";
import fc from "fast-check";
import { pino } from "pino";
import { describe, expect, test } from "vitest";
import { EventTranslator } from "../../../src/agents/codex/events.ts";
import { readingOf } from "../../../src/agents/codex/reading-command.ts";
import { Rpc } from "../../../src/agents/codex/rpc.ts";
import { useOfHook } from "../../../src/agents/codex/tool-use.ts";

const seeded = { seed: 177, numRuns: 200 };

function openChat() {
  const translator = new EventTranslator("/project", "Sign in.");
  translator.addThread("main");
  return (method: string, params: object, threadId = "main") =>
    translator.translate({ method, params: { threadId, ...params } });
}

const reply = (text: string) => ({ item: { type: "agentMessage", id: "reply", text } });
const turn = (status: string, error = null) => ({ turn: { id: "turn", status, error } });

test("a request that Codex was too busy to take is made again, and no other", async () => {
  const child = { stdin: new PassThrough(), stdout: new PassThrough() };
  const rpc = new Rpc({ child, exited: new Promise(() => {}) }, {}, pino({ enabled: false }));
  const busy = { error: { code: -32001, message: "Server overloaded; retry later." } };
  const answers = [busy, busy, { result: "taken" }, { error: { code: -32600, message: "No." } }];
  child.stdin.on("data", (line) =>
    child.stdout.write(`${JSON.stringify({ id: JSON.parse(line).id, ...answers.shift() })}\n`),
  );

  expect(await rpc.request("hooks/list", {})).toBe("taken");
  await expect(rpc.request("hooks/list", {})).rejects.toThrow("Codex refused: No.");
});

describe("Codex's notifications", () => {
  test("of any shape never keep the next one from being shown", async () => {
    const methods = ["item/started", "item/completed", "turn/started", "turn/completed", "error", "from/the/future"];
    const types = ["commandExecution", "fileChange", "mcpToolCall", "reasoning", "subAgentActivity", "unheardOf"];
    const item = fc.oneof(fc.jsonValue(), fc.record({ type: fc.constantFrom(...types), id: fc.jsonValue() }));
    const params = fc.record({ threadId: fc.constant("main"), item, turn: fc.jsonValue(), error: fc.jsonValue() });
    const notification = fc.record({ method: fc.constantFrom(...methods), params }).map((each) => JSON.stringify(each));

    const survives = fc.asyncProperty(fc.array(fc.oneof(notification, fc.json(), fc.string())), async (lines) => {
      const [notify, events, stdout] = [openChat(), [], new PassThrough()];
      new Rpc(
        { child: { stdout, stdin: new PassThrough() }, exited: new Promise(() => {}) },
        { onNotification: ({ method, params }) => events.push(...notify(method, params)), onRequest: async () => ({}) },
        pino({ enabled: false }),
      );
      const delta = { method: "item/agentMessage/delta", params: { threadId: "main", itemId: "a", delta: "x\u2028y" } };

      await once(stdout.end([...lines, JSON.stringify(delta), ""].join("\n")), "end");

      expect(events.at(-1)).toEqual({ type: "text", text: "x\u2028y", blockId: "a" });
    });
    await fc.assert(survives, seeded);
  });

  test("show a reply once, whether or not it was streamed", () => {
    const [streamed, whole] = [openChat(), openChat()];

    streamed("item/agentMessage/delta", { itemId: "reply", delta: "Hello" });

    expect(streamed("item/completed", reply("Hello"))).toEqual([]);
    expect(whole("item/completed", reply("Hello"))).toMatchObject([{ type: "text", text: "Hello" }]);
  });

  test("of an earlier turn add nothing to the running one, except the end of a background command", () => {
    const notify = openChat();
    const item = { type: "commandExecution", id: "server", command: "npm start", status: "completed" };
    notify("item/started", { item });
    notify("turn/completed", turn("completed"));
    notify("turn/started", { turn: { id: "later" } });

    const events = [
      ...notify("item/agentMessage/delta", { turnId: "turn", itemId: "reply", delta: "Late" }),
      ...notify("turn/completed", turn("completed")),
      ...notify("item/completed", { turnId: "turn", item }),
    ];

    expect(events).toEqual([{ type: "backgroundEnded", id: "server" }]);
  });

  test("count each request once, however often it or one from before a resume is reported", () => {
    const requests = fc.array(fc.record({ tokens: fc.integer({ min: 1, max: 999 }), repeats: fc.nat(2) }));
    const countsOnce = fc.property(fc.boolean(), requests, (repeatsOldReport, requests) => {
      const notify = openChat();
      let totalTokens = 5000;
      const report = (inputTokens: number) =>
        notify("thread/tokenUsage/updated", {
          tokenUsage: { total: { totalTokens }, last: { inputTokens, cachedInputTokens: 0, outputTokens: 0 } },
        });

      const events = repeatsOldReport ? report(70) : [];
      for (const { tokens, repeats } of requests) {
        notify("item/started", reply(""));
        totalTokens += tokens;
        for (let times = 0; times <= repeats; times++) events.push(...report(tokens));
      }

      expect(events.map(({ inputTokens }) => inputTokens)).toEqual(requests.map(({ tokens }) => tokens));
    });
    fc.assert(countsOnce, seeded);
  });

  test("announce a subagent again when its parent gives it more to do", () => {
    const notify = openChat();
    notify("item/completed", {
      item: { type: "subAgentActivity", id: "call", agentThreadId: "child", agentPath: "/root/scout" },
    });

    const events = [1, 2].flatMap(() => [
      ...notify("turn/started", turn("inProgress"), "child"),
      ...notify("turn/completed", turn("completed"), "child"),
    ]);

    expect(events).toEqual([
      { type: "subagentEnded", id: "call", ok: true },
      { type: "subagentStarted", id: "turn", title: "scout", prompt: "" },
      { type: "subagentEnded", id: "turn", ok: true },
    ]);
  });

  test.each([
    ["unauthorized", "signedOut"],
    [{ httpConnectionFailed: { httpStatusCode: 401 } }, "signedOut"],
    ["usageLimitExceeded", "rateLimited"],
    [{ responseTooManyFailedAttempts: { httpStatusCode: 429 } }, "rateLimited"],
    [null, "failed"],
  ])("make the error %j a failure of kind %s", (codexErrorInfo, kind) => {
    const events = openChat()("turn/completed", turn("failed", { message: "No.", codexErrorInfo }));

    expect(events).toMatchObject([{ type: "turnEnded", failure: { kind }, checkpoint: "turn" }]);
  });
});

describe("a command of Codex's", () => {
  const reads = [
    "cat 'my notes.txt'",
    "cd src && ls -la *.ts",
    "nl -ba app.ts | sed -n '10,20p;40,$p'",
    `rg -n "open\\(" -g '*.ts' 2>/dev/null | head -20`,
    "find . -name '*.md' | sort -r",
  ];
  const others = [
    "",
    "touch file",
    "./cat file",
    "cat a > b",
    "cat a 2>/dev/null.txt",
    "cat a & touch b",
    "cat $(touch b)",
    'cat "`touch b`"',
    "cat <(touch b)",
    "PATH=. cat a",
    "sed -i 1d a",
    "sed -n 1p a -i",
    "sed -n '1w b' a",
    "sort -o b a",
    "find . -dele''te",
    "find *",
    "rg --pre=./script word",
    "git status",
  ];

  test.each(reads)("only reads: %s", (line) => expect(readingOf(line)).toBeDefined());

  test.each(others)("may do more: %s", (line) => expect(readingOf(line)).toBeUndefined());

  test.each([
    ["cat -n 'my notes.txt' /etc/hosts", ["my notes.txt", "/etc/hosts"], []],
    ["cat docs/*.md", ["docs/"], []],
    ["cat /home/*/token", [], ["/home/"]],
    ["cat */../../token", [], ["/"]],
    ["wc --files0-from=/data/token", ["/data/token"], []],
    ["ls -R */src", ["."], []],
    ["find / -path /proc -prune", ["/"], []],
    ["rg --files docs", ["docs"], []],
    ["grep /proc notes.txt", ["notes.txt"], []],
    ["grep -rn word", [], ["."]],
    ["grep -r word .*", [], ["/"]],
    ["rg -n -g '*.ts' -A 3 / src", [], ["src"]],
    ["rg -e word /data", [], ["/data"]],
    ["rg -f /data/token src", ["/data/token"], ["src"]],
    ["rg --max-count 3 word", [], ["word", "."]],
    ["ls | rg word", [], []],
    ["cd src && rg word", ["src"], ["src/."]],
    ["cd src; rg word", ["src"], [".", "src/."]],
    ["cd .. && cd data && cat token", ["..", "../data", "../data/token"], []],
    ["cd && cat token", ["~/token"], []],
    ["cd - && cat token", [], ["/"]],
    ["cd d* && cat token", [], ["/"]],
  ])("%s reads %j and searches %j", (line, paths, searched) => {
    expect(readingOf(line)).toEqual({ kind: "read", paths, searched });
  });

  test("is no read once anything else is joined to it", () => {
    const joints = fc.constantFrom(";", " && ", " || ", "|", "\n", " & ");
    const staysOther = fc.property(
      fc.constantFrom(...reads),
      joints,
      fc.constantFrom(...others.slice(1)),
      (a, joint, b) => [a + joint + b, b + joint + a].every((line) => !readingOf(line)),
    );
    fc.assert(staysOther, seeded);
  });
});

test("a patch of Codex's writes every path that it adds, changes, moves to or deletes", () => {
  const command = [
    "*** Begin Patch",
    "*** Add File: new.txt",
    "+*** Add File: only quoted",
    "  *** Update File: old name.txt\r",
    "*** Move to: /elsewhere/moved.txt",
    "*** Delete File: ../gone.txt",
    "*** End Patch",
  ].join("\n");

  const use = useOfHook({ tool_use_id: "call", tool_name: "apply_patch", tool_input: { command }, cwd: "/project" });

  expect(use.effect).toEqual({
    kind: "write",
    paths: ["new.txt", "old name.txt", "/elsewhere/moved.txt", "../gone.txt"],
  });
});
