import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { ErrorCode, ProtocolError } from "../../../src/protocol/errors.ts";
import { reduceChat } from "../../../src/protocol/reducers/index.ts";
import {
  isMethod,
  parseClientAction,
  parseDispatch,
  parseParams,
  parseTaskTerms,
} from "../../../src/protocol/schemas/index.ts";

const RUNS = { seed: 1, numRuns: 500 };
const message = { text: "go", origin: { kind: "user" } };
const turnStarted = { type: "chat/turnStarted", turnId: "t", startedAt: "2030-01-01T00:00:00.000Z", message };
const call = { turnId: "t", toolCallId: "c", _meta: { source: "person" } };
const range = { start: { line: 0, character: 0 }, end: { line: 1, character: 2 } };

const VALID_ACTIONS = [
  { type: "root/configChanged", config: { "some.key": [1, null] }, replace: true },
  { type: "session/titleChanged", title: "" },
  { type: "session/activeClientSet", activeClient: { clientId: "c", tools: [{ name: "run" }], customizations: [] } },
  { type: "session/workingDirectoryReplaced", directory: "file:///a b", replacement: "file:///é" },
  {
    type: "session/customizationToggled",
    id: "p",
    enablement: [{ kind: "workspace", enabled: true, uri: "file:///" }],
  },
  {
    ...turnStarted,
    message: {
      ...message,
      model: { id: "@provider=x:y", config: { thinkingLevel: "high" } },
      attachments: [
        { type: "resource", label: "a.ts", uri: "file:///a.ts", range, selection: { range }, _meta: { id: 1 } },
        { type: "embeddedResource", label: "shot", data: "AA==", contentType: "image/png" },
      ],
      _meta: { "hostler.terms": {} },
    },
  },
  { type: "chat/turnCancelled", turnId: "t", duration: -1.5 },
  { type: "chat/toolCallConfirmed", ...call, approved: true, confirmed: "user-action", selectedOptionId: "o" },
  { type: "chat/toolCallConfirmed", ...call, approved: false, reason: "denied", reasonMessage: { markdown: "no" } },
  {
    type: "chat/toolCallComplete",
    ...call,
    result: { success: true, pastTenseMessage: "Ran", content: [{ type: "text", text: "ok" }] },
  },
  {
    type: "chat/inputCompleted",
    requestId: "r",
    response: "accept",
    answers: { a: { state: "skipped" }, b: { state: "submitted", value: { kind: "selected-many", value: ["x"] } } },
  },
  { type: "chat/pendingMessageSet", kind: "steering", id: "m", message },
  { type: "chat/draftChanged" },
  { type: "chat/truncated" },
];

const nested = (depth) => JSON.parse(`${'{"a":'.repeat(depth)}1${"}".repeat(depth)}`);

function refusalOf(parse) {
  try {
    parse();
  } catch (error) {
    expect(error).toBeInstanceOf(ProtocolError);
    expect(error.code).toBe(ErrorCode.invalidParams);
    expect(error.message).toMatch(/^\P{Cc}{1,500}$/u);
    return error.message;
  }
  return undefined;
}

describe("actions", () => {
  test.each(VALID_ACTIONS)("$type passes whole, less its unknown fields", (action) => {
    expect(parseClientAction({ ...action, future: 1 })).toStrictEqual(action);
  });

  test.each([
    [null, /expected object/],
    [{}, /type: is required/],
    [{ type: "chat/delta" }, /cannot dispatch "chat\/delta"/],
    [{ type: "constructor" }, /cannot dispatch "constructor"/],
    [{ type: `a\n${"b".repeat(9000)}` }, /cannot dispatch "a\?b+"/],
    [{ type: "session/titleChanged", title: {} }, /title: expected string/],
    [{ ...turnStarted, turnId: "" }, /turnId: must not be empty/],
    [{ ...turnStarted, turnId: "a\u001b[2J" }, /turnId: must not hold control characters/],
    [{ ...turnStarted, turnId: "a".repeat(2000) }, /turnId: must be at most/],
    [{ ...turnStarted, startedAt: "2030-02-30T00:00:00Z" }, /startedAt: must be an ISO 8601 time/],
    [{ ...turnStarted, message: { text: "go" } }, /message\.origin: is required/],
    [{ ...turnStarted, message: { ...message, attachments: [{ type: "simple" }] } }, /attachments\.0\.label/],
    [{ ...turnStarted, message: { ...message, _meta: nested(100_000) } }, /_meta: must not nest deeper/],
    [{ type: "chat/turnCancelled", turnId: "t" }, /duration: is required/],
    [{ type: "chat/turnCancelled", turnId: "t", duration: 1e300 }, /duration: is too long/],
    [{ type: "chat/toolCallConfirmed", ...call, approved: false }, /reason: is required/],
    [{ type: "root/configChanged", config: [] }, /config: must be an object/],
  ])("bad action %# is refused", (action, expected) => {
    expect(refusalOf(() => parseClientAction(action))).toMatch(expected);
  });

  test("a dispatch passes whatever its action, so that the action can be rejected to its sender", () => {
    expect(parseDispatch({ channel: "c", clientSeq: 0, action: 7 })).toEqual({ channel: "c", clientSeq: 0, action: 7 });
    expect(parseDispatch({ channel: "c", clientSeq: 0 }).action).toBeUndefined();
    expect(refusalOf(() => parseDispatch({ channel: "c" }))).toMatch(/clientSeq: is required/);
  });

  test("any field replaced by any JSON gives an action or a one-line refusal", () => {
    const property = fc.property(fc.constantFrom(...VALID_ACTIONS), fc.nat(), fc.jsonValue(), (action, pick, value) => {
      const keys = Object.keys(action);
      const damaged = { ...action, [keys[pick % keys.length]]: value };
      if (refusalOf(() => parseClientAction(damaged))) return;
      const parsed = parseClientAction(damaged);
      expect(parseClientAction(JSON.parse(JSON.stringify(parsed))).type).toBe(action.type);
    });
    fc.assert(property, RUNS);
  });

  test("no time and duration that pass can make the reducer throw", () => {
    const time = fc.oneof(
      fc.date({ noInvalidDate: true }).map((date) => date.toISOString()),
      fc.constantFrom("9999-12-31T23:59:59.999-23:59", "0000-01-01T00:00:00+23:59", "2030-01-01T00:00:00.1234567Z"),
      fc.string(),
    );
    const duration = fc.oneof(fc.double(), fc.constant(1e13));
    const property = fc.property(time, duration, (startedAt, ms) => {
      const actions = [
        { ...turnStarted, startedAt },
        { type: "chat/turnCancelled", turnId: "t", duration: ms },
      ];
      if (refusalOf(() => actions.map(parseClientAction))) return;
      expect(Date.parse(actions.reduce(reduceChat, { status: 1, turns: [] }).modifiedAt)).not.toBeNaN();
    });
    fc.assert(property, RUNS);
  });
});

describe("requests", () => {
  test("a root method needs neither a channel nor params", () => {
    expect(parseParams("ping", undefined)).toEqual({ channel: "ahp-root://" });
    expect(parseParams("reconnect", { clientId: "c", lastSeenServerSeq: 0, subscriptions: [] }).channel).toBe(
      "ahp-root://",
    );
  });

  test.each(["subscribe", "createSession", "disposeSession", "createChat", "disposeChat", "fetchTurns"])(
    "%s needs its channel",
    (method) => {
      expect(refusalOf(() => parseParams(method, undefined))).toBe(
        `Invalid params for ${method}: channel: is required.`,
      );
    },
  );

  test("what a newer client adds is dropped", () => {
    expect(parseParams("subscribe", { channel: "c", flowControl: {}, _meta: {} })).toEqual({ channel: "c" });
  });

  test.each([
    ["initialize", { clientId: "c", protocolVersions: ["1.0.0", "1.0"] }, /protocolVersions\.1: must be a version/],
    ["listSessions", { limit: 0 }, /limit/],
    ["subscribe", { channel: "c", view: { turns: 1.5 } }, /view\.turns/],
    ["createChat", { channel: "s", chat: "c", source: { kind: "fork", chat: "d" } }, /source\.turnId: is required/],
    ["x-hostler/extendTask", { target: "t", grantLevel: "root" }, /grantLevel: expected one of .*"full"/],
  ])("%s refuses %j", (method, params, expected) => {
    expect(refusalOf(() => parseParams(method, params))).toMatch(expected);
  });

  test("only served methods are methods", () => {
    expect(["ping", "x-hostler/task", "toString", "dispatchAction"].filter(isMethod)).toEqual([
      "ping",
      "x-hostler/task",
    ]);
  });
});

describe("task terms", () => {
  test("they pass whole", () => {
    const terms = { limits: { depth: 0, costUsd: 0.5, seconds: 1.5 }, allowDelegation: true, grantLevel: "edits" };
    expect(parseTaskTerms(terms)).toStrictEqual(terms);
  });

  test.each([
    [{ cost: 5 }, /limits: unknown key "cost"/],
    [{ running: 0 }, /limits\.running/],
    [{ costUsd: -1 }, /limits\.costUsd/],
    [{ tokens: "many" }, /limits\.tokens/],
  ])("the limits %j are refused", (limits, expected) => {
    expect(refusalOf(() => parseTaskTerms({ limits }))).toMatch(expected);
  });
});
