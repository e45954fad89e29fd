import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { createCopilotAgent } from "../../../src/agents/copilot/agent.ts";
import { EventTranslator } from "../../../src/agents/copilot/events.ts";
import { probe } from "../../../src/agents/copilot/probe.ts";
import { toolUse } from "../../../src/agents/copilot/tool-use.ts";

const event = (id: string, type: string, data: unknown = {}, agentId?: string) => ({ id, type, data, agentId });

function translate(translator: EventTranslator, ...events: unknown[]) {
  return events.flatMap((each) => translator.translate(each));
}

function afterSending(transport?: string) {
  const translator = new EventTranslator(["send_message"], transport);
  translator.expectPrompt("mine");
  return translator;
}

describe("Copilot's events", () => {
  test("one whose id is not text is dropped", () => {
    const unprintable = { toString: "" };
    expect(translate(new EventTranslator([], undefined), event(unprintable, "assistant.turn_start"))).toEqual([]);
  });

  test("malformed ones never throw, and never become text or usage of the wrong type", () => {
    const type = fc.constantFrom(
      ...["message_delta", "message", "reasoning_delta", "turn_start", "idle", "usage"].map((it) => `assistant.${it}`),
      ...["error", "warning", "idle", "compaction_complete", "truncation"].map((it) => `session.${it}`),
      ...["started", "completed", "failed"].map((it) => `subagent.${it}`),
      ...["start", "complete"].map((it) => `tool.execution_${it}`),
      "user.message",
      "model.call_failure",
      "unknown",
    );
    const value = fc.oneof(fc.jsonValue({ maxDepth: 2 }), fc.constantFrom("a", "bash", "apply_patch", "edit", 429));
    const keys = `toolCallId toolName arguments result error deltaContent content message statusCode inputTokens
      cacheReadTokens shellExecution agentDescription`.split(/\s+/);
    const data = fc.oneof(fc.jsonValue(), fc.record(Object.fromEntries(keys.map((key) => [key, value]))));
    const events = fc.array(fc.record({ id: fc.uuid(), type, data, agentId: fc.constantFrom(undefined, "agent") }));

    fc.assert(
      fc.property(events, (given) => {
        for (const translated of translate(afterSending(), ...given)) {
          if ("text" in translated) expect(translated.text).toBeTypeOf("string");
          if (translated.type === "toolEnded") expect(translated.output).toBeTypeOf("string");
          if (translated.type === "usage") expect(translated.inputTokens).toBeGreaterThanOrEqual(0);
        }
      }),
      { seed: 7, numRuns: 300 },
    );
  });

  test("a sent turn outlasts one that the runtime was just ending", () => {
    const translator = afterSending();
    expect(translate(translator, event("1", "assistant.turn_end"), event("2", "assistant.idle"))).toEqual([]);

    const events = translate(
      translator,
      event("3", "user.message", { clientTurnId: "mine" }),
      event("4", "assistant.turn_end"),
      event("5", "assistant.turn_end", {}, "subagent"),
      event("6", "assistant.idle"),
    );
    expect(events).toEqual([{ type: "turnEnded", eventId: "6", checkpoint: "4" }]);
  });

  test("a quota's error says when the quota that is used up resets", () => {
    const reading = (quotaId: string, capacityState: string, resetAtEpochMs: number) =>
      event(quotaId, "session.quota_observation", {
        observation: { quotaId, capacityState, budgetMetadata: { resetAtEpochMs } },
      });
    const resetAfter = (errorType: string) =>
      translate(
        afterSending(),
        reading("premium", "exhausted", 5000),
        reading("chat", "exhausted", 9000),
        reading("chat", "available", 9000),
        event("1", "session.error", { errorType, message: "No more" }),
        event("2", "assistant.idle"),
      ).at(-1).failure.resetsAtMs;

    expect([resetAfter("quota"), resetAfter("rate_limit")]).toEqual([5000, undefined]);
  });

  test("a prompt that a hook refuses ends its turn with the reason", () => {
    const refusal = event("1", "session.warning", { warningType: "policy_blocked", message: "Not today" });
    expect(translate(afterSending(), refusal, event("2", "assistant.idle"))).toMatchObject([
      { type: "notice", text: "Not today" },
      { type: "turnEnded" },
    ]);
  });

  test.each([
    ["assistant.usage", { contentFilterTriggered: true }, "content filter"],
    ["session.compaction_complete", { success: false, error: "Too long" }, "Too long"],
    ["session.truncation", { messagesRemovedDuringTruncation: 3 }, "oldest messages"],
  ])("%s with %j is told to the person", (type, data, words) => {
    const notice = { type: "notice", text: expect.stringContaining(words) };
    expect(translate(afterSending(), event("1", type, data)).at(-1)).toMatchObject(notice);
  });

  test("reasoning is shown once, whether or not it was streamed", () => {
    const delta = event("1", "assistant.reasoning_delta", { reasoningId: "r", deltaContent: "Hm" });
    const whole = event("2", "assistant.reasoning", { reasoningId: "r", content: "Hm" });
    for (const given of [[delta, whole], [whole]]) {
      expect(translate(afterSending(), ...given)).toMatchObject([{ type: "reasoning", text: "Hm" }]);
    }
  });

  test.each([
    [
      { errorType: "authentication", statusCode: 403, message: "Not your model" },
      "office",
      "signedOut",
      "Not your model",
    ],
    [{ errorType: "authentication" }, undefined, "signedOut", "copilot login"],
    [{ errorType: "query", message: "No GitHub OAuth token provided" }, undefined, "signedOut", "copilot login"],
    [{ errorType: "authentication" }, "office", "signedOut", '"office"'],
    [{ errorType: "quota", message: "Out of credits" }, undefined, "rateLimited", "Out of credits"],
    [{ errorType: "context_limit", message: "Too long" }, undefined, "failed", "Too long"],
  ])("the error %j through transport %s is %s", (error, transport, kind, words) => {
    const [ended] = translate(
      afterSending(transport),
      event("1", "session.error", error),
      event("2", "assistant.idle"),
    );
    expect(ended.failure).toEqual({ kind, message: expect.stringContaining(words) });
  });
});

describe("Copilot's tools", () => {
  const patch = "*** Begin Patch\n*** Update File: a b.ts\n*** Move to: ../c.ts\n+*** Add File: no\n*** Delete File: d";

  test.each([
    ["apply_patch", patch, { kind: "write", paths: ["a b.ts", "../c.ts", "d"] }],
    ["apply_patch", { input: patch }, { kind: "write", paths: ["a b.ts", "../c.ts", "d"] }],
    ["apply_patch", "not a patch", { kind: "write", paths: [] }],
    ["create", { path: 1 }, { kind: "write", paths: [] }],
    ["str_replace_editor", { command: "view", path: "a" }, { kind: "read", paths: ["a"] }],
    ["glob", { pattern: "*" }, { kind: "read", paths: ["."] }],
    ["rg", { pattern: "x", paths: ["a", "b"] }, { kind: "read", searched: ["a", "b"] }],
    ["str_replace_editor", { command: "insert", path: "a" }, { kind: "write", paths: ["a"] }],
    ["powershell", { command: "dir" }, { kind: "command", command: "dir" }],
    ["web_fetch", { url: "https://example.com" }, { kind: "network" }],
    ["server-view", {}, { kind: "other" }],
  ])("%s with %j has the effect %j", (name, input, effect) => {
    expect(toolUse("id", name, input).effect).toEqual(effect);
  });
});

// No test can sign in to GitHub, so these stand in for the client with what its types promise.
describe("Copilot's models with a GitHub account", () => {
  const settings = { transports: { local: { baseUrl: "http://localhost/v1", models: ["small"] } } };
  const capabilities = { supports: { vision: true }, limits: { max_context_window_tokens: 0 } };
  const signedIn = (listModels: (params: object) => Promise<unknown[]>) => ({
    getAuthStatus: async () => ({ isAuthenticated: true }),
    rpc: {
      models: { list: async (params: object) => ({ models: await listModels(params) }) },
      user: { settings: { get: async () => ({ settings: { model: { value: "chosen" } } }) } },
    },
  });

  test("the account's have no transport and come first, less those that its policy forbids", async () => {
    const client = signedIn(async () => [
      { id: "forbidden", name: "Forbidden", capabilities, policy: { state: "disabled" } },
      { id: "chosen", name: "Chosen", capabilities, supportedReasoningEfforts: ["low"] },
    ]);
    expect(await probe(client, settings)).toEqual({
      models: [
        { id: "chosen", name: "Chosen", efforts: ["low"], supportsVision: true, isDefault: true },
        expect.objectContaining({ id: "small", transport: "local" }),
      ],
    });
  });

  test("the user's own endpoints stay usable while GitHub is down", async () => {
    const client = signedIn(() => Promise.reject(new Error("timed out")));
    expect(await probe(client, settings)).toMatchObject({
      models: [{ id: "small" }],
      signedOut: expect.stringContaining("timed out"),
    });
    await expect(probe(client, {})).rejects.toThrow("timed out");
  });

  test("a pushed token stands in for the runtime's own sign-in, and a refused one reads as signed out", async () => {
    const client = {
      ...signedIn(async ({ gitHubToken }) => {
        if (gitHubToken !== "good") throw new Error("Bad credentials");
        return [{ id: "chosen", name: "Chosen" }];
      }),
      getAuthStatus: async () => ({ isAuthenticated: false }),
    };
    expect(await probe(client, {}, "good")).toEqual({ models: [{ id: "chosen", name: "Chosen", isDefault: true }] });
    expect(await probe(client, {}, "bad")).toEqual({
      models: [],
      signedOut: expect.stringContaining("Bad credentials"),
    });
  });

  test.for([
    [{}, "https://api.github.com"],
    [{ COPILOT_OFFLINE: "true" }, undefined],
    [{ GH_HOST: "github.example.invalid" }, undefined],
  ])("with the environment %j, it takes a token for %s", ([env, resource]) => {
    const agent = createCopilotAgent({ env, settings: {}, runtimes: { isInstalled: () => true } });
    expect(agent.protectedResource?.resource).toBe(resource);
  });
});
