import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { Translator } from "../../../src/agents/claude/events.ts";
import { Tasks } from "../../../src/agents/claude/tasks.ts";
import { describeTool } from "../../../src/agents/claude/tool-use.ts";
import { TurnTracker } from "../../../src/agents/claude/turn.ts";
import { UsageMeter } from "../../../src/agents/claude/usage.ts";
import { BROKE_OFF } from "../../../src/protocol/turns.ts";

function setUp(startingTotals = {}) {
  const turn = new TurnTracker();
  const interrupts: string[] = [];
  const translator = new Translator({
    cwd: "/project",
    hiddenTools: new Set(["create_session"]),
    turn,
    tasks: new Tasks(),
    usage: new UsageMeter(startingTotals),
    interrupt: () => interrupts.push("interrupt"),
    reportUsage: () => {},
  });
  const feed = (...outputs: unknown[]) => outputs.flatMap((output) => translator.translate(output));
  const typesOf = (...outputs: unknown[]) => feed(...outputs).map(({ type }) => type);
  return { turn, interrupts, feed, typesOf };
}

const system = (subtype: string, fields = {}) => ({ type: "system", subtype, ...fields });
const init = system("init", { session_id: "session" });
const result = (answered: string[], fields = {}) => ({
  type: "result",
  is_error: false,
  user_message_uuids: answered,
  ...fields,
});
const assistant = (block: object) => ({ type: "assistant", uuid: "entry", message: { id: "reply", content: [block] } });
const toolResult = (id: string) => ({
  type: "user",
  message: { content: [{ type: "tool_result", tool_use_id: id, content: [{ type: "text", text: "done" }] }] },
});
const stream = (event: object) => ({ type: "stream_event", uuid: "event", event });
const replyStart = stream({ type: "message_start", message: { id: "reply" } });
const delta = stream({ type: "content_block_delta", index: 0, delta: { type: "text_delta", text: "hello" } });
const subagent = system("task_started", { task_id: "task", task_type: "local_agent", description: "Look" });
const subagentDone = system("task_notification", { task_id: "task", status: "completed" });
const refusal = (attempt: number) =>
  system("api_retry", { attempt, error: "authentication_failed", error_status: 401, retry_delay_ms: 500 });
const totals = (inputTokens: number, costBasis = "list") => ({
  inputTokens,
  outputTokens: 0,
  cacheReadInputTokens: 0,
  cacheCreationInputTokens: 0,
  costUSD: inputTokens / 100,
  costBasis,
});

describe("the end of a turn", () => {
  test("waits for the sent prompt when a run of Claude's own overtakes it", () => {
    const { turn, typesOf } = setUp();
    turn.begin("prompt");
    expect(typesOf(init, result([]), init)).toEqual(["handle"]);
    expect(typesOf(result(["prompt"]))).toEqual(["turnEnded"]);
  });

  test("waits for a steering message that gets a run of its own", () => {
    const { turn, typesOf } = setUp();
    turn.begin("prompt");
    turn.add("steering");
    expect(typesOf(init, result(["prompt"]), init)).toEqual(["handle"]);
    expect(typesOf(result(["steering"]))).toEqual(["turnEnded"]);
  });

  test("waits for a subagent and the report on it", () => {
    const { turn, typesOf } = setUp();
    turn.begin("prompt");
    expect(typesOf(init, subagent, result(["prompt"]))).toEqual(["handle", "subagentStarted"]);
    expect(typesOf(subagentDone, init, result([]))).toEqual(["subagentEnded", "turnEnded"]);
  });

  test("is a failure to sign in once the retry is refused too", () => {
    const { turn, feed, interrupts } = setUp();
    turn.begin("prompt");
    feed(init, refusal(1));
    expect(interrupts).toHaveLength(0);
    const events = feed(refusal(2), result(["prompt"], { is_error: true, terminal_reason: "aborted_streaming" }));
    expect(interrupts).toHaveLength(1);
    expect(events).toMatchObject([{ type: "turnEnded", failure: { kind: "signedOut" } }]);
  });

  test("comes with a failure that names its prompt only in the singular", () => {
    const { turn, feed } = setUp();
    turn.begin("prompt");
    const failed = { type: "result", is_error: true, errors: ["No set-up"], user_message_uuid: "prompt" };
    expect(feed(init, failed).at(-1).failure).toEqual({ kind: "failed", message: "No set-up" });
  });

  test("comes with a failure that names no prompt, once Claude is idle", () => {
    const { turn, feed, typesOf } = setUp();
    turn.begin("prompt");
    expect(typesOf(init, result([], { is_error: true, errors: ["No set-up"] }))).toEqual(["handle"]);
    expect(feed(system("session_state_changed", { state: "idle" }))).toMatchObject([
      { failure: { message: "No set-up" } },
    ]);
  });

  test("keeps the endpoint's reason for a 403", () => {
    const denied = { type: "assistant", error: "authentication_failed", message: { content: [] } };
    const events = setUp().feed(init, denied, result([], { is_error: true, result: "403 Not in your region" }));
    expect(events.at(-1).failure.message).toMatch(/sign in.*Not in your region/s);
  });

  test("a cancel that came before its run began is repeated", () => {
    const { turn, feed, interrupts } = setUp();
    turn.begin("prompt");
    turn.stop();
    feed(init);
    expect(interrupts).toHaveLength(1);
  });
});

test("text is shown once, whether or not it was streamed", () => {
  const whole = assistant({ type: "text", text: "hello" });
  expect(setUp().feed(replyStart, delta, whole)).toMatchObject([{ type: "text", text: "hello" }]);
  expect(setUp().feed(whole)).toMatchObject([{ type: "text", text: "hello" }]);
});

test("a broken stream is taken back when the whole reply comes in its place, but not after a cancel", () => {
  const whole = { type: "assistant", message: { id: "retry", content: [{ type: "text", text: "again" }] } };
  expect(
    setUp()
      .feed(replyStart, delta, whole)
      .map(({ text }) => text),
  ).toEqual(["hello", BROKE_OFF, "again"]);
  expect(setUp().typesOf(replyStart, delta, init, whole)).not.toContain("notice");
});

test("a task ends when it leaves Claude's list, and not for being missing from an earlier one", () => {
  const { feed, typesOf } = setUp();
  const listing = (...ids: string[]) =>
    system("background_tasks_changed", { tasks: ids.map((task_id) => ({ task_id })) });
  expect(typesOf(subagent, listing(), listing("task"))).toEqual(["subagentStarted"]);
  expect(feed(listing(), subagentDone)).toEqual([{ type: "subagentEnded", id: "task", ok: false }]);
});

test("a resumed subagent's words go to its latest chat", () => {
  const resumed = { ...subagent, tool_use_id: "second call" };
  const words = { ...assistant({ type: "text", text: "hello" }), parent_tool_use_id: "first call", agent_id: "task" };
  expect(setUp().feed(resumed, words).at(-1).subagentId).toBe("second call");
});

test.each([
  [
    system("model_refusal_fallback", { content: "Switched to Sonnet" }),
    [{ type: "notice", text: "Switched to Sonnet" }],
  ],
  [
    system("status", { compact_result: "failed", compact_error: "Too long" }),
    [{ text: expect.stringMatching(/Too long/) }],
  ],
  [system("status", { status: "requesting" }), []],
  [system("commands_changed"), [{ type: "loadedChanged" }]],
])("%j is reported as %j", (output, events) => {
  expect(setUp().feed(output)).toMatchObject(events);
});

test("Claude's copy of a host tool call is dropped", () => {
  const call = (name: string) => [assistant({ type: "tool_use", id: name, name, input: {} }), toolResult(name)];
  expect(setUp().typesOf(...call("create_session"))).toEqual([]);
  expect(setUp().typesOf(...call("Read"))).toEqual(["toolStarted", "toolEnded"]);
});

test("usage counts from the totals that were resumed, once, and has no cost where Claude guesses it", () => {
  const ended = result([], { modelUsage: { opus: totals(300), local: totals(50, "unknown") } });
  expect(setUp({ opus: totals(100) }).feed(ended, ended)).toMatchObject([
    { type: "usage", model: "local", inputTokens: 50, costUsd: undefined },
    { type: "usage", model: "opus", inputTokens: 200, costUsd: 2 },
  ]);
});

test.each([
  ["Grep", { pattern: "x" }, "read"],
  ["Edit", { file_path: "/project/a" }, "write"],
  ["Write", { file_path: "~/.profile" }, "other"],
  ["Monitor", { command: "tail -f log" }, "command"],
  ["WebFetch", { url: "https://example.com" }, "network"],
  ["Agent", { isolation: "worktree" }, "other"],
  ["mcp__files__Read", {}, "other"],
  ["ToolOfTheFuture", {}, "other"],
])("%s with %j counts as %s", (name, input, kind) => {
  expect(describeTool({ id: "call", name, input }, "/project").effect.kind).toBe(kind);
});

test("damaged output never throws, and what comes of it is well formed", () => {
  const damaged = (value: unknown): fc.Arbitrary<unknown> =>
    fc.oneof({ weight: 1, arbitrary: fc.jsonValue({ maxDepth: 1 }) }, { weight: 8, arbitrary: withinOf(value) });
  const withinOf = (value: unknown): fc.Arbitrary<unknown> => {
    if (Array.isArray(value)) return fc.tuple(...value.map(damaged));
    if (typeof value !== "object" || value === null) return fc.constant(value);
    return fc.record(Object.fromEntries(Object.entries(value).map(([key, field]) => [key, damaged(field)])));
  };
  const samples = [
    init,
    replyStart,
    delta,
    assistant({ type: "text", text: "hello" }),
    assistant({ type: "tool_use", id: "call", name: "Write", input: { file_path: "/project/a" } }),
    toolResult("call"),
    subagent,
    subagentDone,
    refusal(2),
    result([], { modelUsage: { opus: totals(100) } }),
  ];
  fc.assert(
    fc.property(fc.array(fc.oneof(...samples.map(damaged)), { maxLength: 20, size: "max" }), (outputs) => {
      let inTurn = false;
      for (const event of setUp().feed(...outputs)) {
        if (event.type === "text") expect(event.text).toBeTypeOf("string");
        if (event.type === "usage") expect(event.inputTokens).toBeGreaterThanOrEqual(0);
        if (event.type !== "turnStarted" && event.type !== "turnEnded") continue;
        expect(inTurn).toBe(event.type === "turnEnded");
        inTurn = !inTurn;
      }
    }),
    { seed: 1, numRuns: 300 },
  );
});

test.each([
  ["rejected", 1_900_000_000_000],
  ["allowed_warning", undefined],
])("a plan's limit that is %s gives a rate-limited turn the reset time %s", (status, resetsAtMs) => {
  const { feed } = setUp();

  const events = feed(
    init,
    { type: "rate_limit_event", rate_limit_info: { status, resetsAt: 1_900_000_000, rateLimitType: "five_hour" } },
    { type: "assistant", error: "rate_limit", message: { content: [] } },
    result([], { is_error: true, result: "You've hit your limit" }),
  );

  expect(events.at(-1).failure).toEqual({ kind: "rateLimited", message: "You've hit your limit", resetsAtMs });
});
