import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { usageOf } from "../../../src/agents/acp/events.ts";
import { parseEvent, usageOfStep } from "../../../src/agents/acp/opencode/events.ts";
import { SessionEvents } from "../../../src/agents/acp/opencode/session-events.ts";
import { ToolCalls } from "../../../src/agents/acp/tool-calls.ts";
import { isHostTool, toolUseOf } from "../../../src/agents/acp/tool-use.ts";

const FOLDERS = { directory: "/", worktree: "/" };
const seeded = { seed: 7, numRuns: 300 };
const tools = [{ name: "create_session", description: "", inputSchema: {} }];

function recorder() {
  const events = [];
  return { events, tools, emit: (event) => events.push(event), requestPermission: async () => ({ allowed: true }) };
}

describe("tool calls", () => {
  const piece = fc.record(
    {
      toolCallId: fc.constantFrom("a", "b"),
      title: fc.option(fc.string()),
      kind: fc.constantFrom("read", "edit", "execute", "other", null),
      status: fc.constantFrom("pending", "in_progress", "completed", "failed", null),
      locations: fc.array(fc.record({ path: fc.string() })),
      rawInput: fc.jsonValue(),
      rawOutput: fc.jsonValue(),
    },
    { requiredKeys: ["toolCallId"] },
  );

  test("start once and then end once, in whatever pieces they come", () => {
    const property = fc.property(fc.array(piece), (pieces) => {
      const context = recorder();
      const calls = new ToolCalls(context);
      for (const each of pieces) calls.update(each);

      for (const id of ["a", "b"]) {
        const statuses = pieces.filter(({ toolCallId }) => toolCallId === id).map(({ status }) => status);
        const ended = statuses.includes("completed") || statuses.includes("failed");
        const expected = ended ? ["toolStarted", "toolEnded"] : statuses.includes("in_progress") ? ["toolStarted"] : [];
        const seen = context.events.filter((event) => (event.id ?? event.use.id) === id);
        expect(seen.map(({ type }) => type)).toEqual(expected);
      }
    });
    fc.assert(property, seeded);
  });

  test.each([
    ["hostler_create_session", "other", true],
    ["mcp__hostler__create_session", undefined, true],
    ["create_session (hostler MCP Server)", "other", true],
    ["other_create_session", "other", false],
    ["hostler_create_session_twice", "other", false],
    ["hostler create_session", "execute", false],
  ])("%s of kind %s is a host tool: %s", (title, kind, expected) => {
    expect(isHostTool({ toolCallId: "a", title, kind }, tools)).toBe(expected);
  });

  test("an edit that names no file is not taken for a write inside the folder", () => {
    expect(toolUseOf({ toolCallId: "a", kind: "edit", locations: [] }).effect).toEqual({ kind: "other" });
  });
});

describe("usage", () => {
  test("of a prompt counts reasoning as output and cache writes as input", () => {
    const usage = { inputTokens: 10, outputTokens: 5, thoughtTokens: 2, cachedReadTokens: 70, cachedWriteTokens: 3 };
    expect(usageOf({ usage })).toEqual({ inputTokens: 13, outputTokens: 7, cacheReadTokens: 70 });
  });

  test("of a model that OpenCode has no prices for has no cost", () => {
    const tokens = { input: 10, output: 5, reasoning: 0, cache: { read: 0, write: 0 } };
    expect(usageOfStep({ type: "step-finish", tokens, cost: 0 }).costUsd).toBeUndefined();
  });
});

test("OpenCode's malformed events are skipped", () => {
  const type = fc.constantFrom("message.part.updated", "message.part.delta", "session.status", "session.error");
  const properties = fc.dictionary(fc.constantFrom("part", "status", "error", "delta"), fc.jsonValue());
  const event = fc
    .tuple(type, properties)
    .map(([type, properties]) => JSON.stringify({ type, properties: { ...properties, sessionID: "own" } }));
  const property = fc.property(fc.oneof(event, fc.string()), (json) => {
    const context = recorder();
    const parsed = parseEvent(json);
    if (parsed) new SessionEvents("own", context, FOLDERS, async () => {}).receive(parsed);
    expect(context.events).toEqual([]);
  });
  fc.assert(property, seeded);
});
