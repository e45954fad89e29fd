import fc from "fast-check";
import { expect, test } from "vitest";
import { reduceChat, reduceSession } from "../../../src/protocol/reducers/index.ts";
import { ACTIVITY_MASK, Status } from "../../../src/protocol/state.ts";

const RUNS = { seed: 1, numRuns: 300 };
const startedAt = "2030-01-01T00:00:00.000Z";
const message = { text: "go", origin: { kind: "user" } };
const idleChat = { resource: "c", title: "", status: Status.idle, modifiedAt: startedAt, turns: [] };
const session = { provider: "demo", title: "", status: Status.idle, lifecycle: "ready", chats: [], activeClients: [] };

// Few ids, so that actions often meet what earlier ones made.
const id = fc.constantFrom("a", "a", "a", "b");
const maybe = (value) => fc.option(value, { nil: undefined, freq: 2 });
const word = fc.constantFrom("", "x", "yz");
const record = (fields) => fc.record(fields, { noNullPrototype: true });
const constants = (fields) =>
  Object.fromEntries(Object.entries(fields).map(([key, v]) => [key, v instanceof fc.Arbitrary ? v : fc.constant(v)]));
const action = (type, fields = {}) => record(constants({ type, ...fields }));
const inTurn = (name, fields) => action(`chat/${name}`, { turnId: id, ...fields });
const onCall = (name, fields) => inTurn(`toolCall${name}`, { toolCallId: id, ...fields });
const pendingKind = fc.constantFrom("queued", "steering");
const duration = fc.integer({ min: -5, max: 5000 });

const duringTurn = fc.oneof(
  inTurn("responsePart", { part: record({ kind: fc.constantFrom("markdown", "reasoning"), id, content: word }) }),
  inTurn("delta", { partId: id, content: word }),
  inTurn("reasoning", { partId: id, content: word }),
  onCall("Start", { toolName: "sh", displayName: "Shell", contributor: maybe(fc.constant({ kind: "mcp" })) }),
  onCall("Delta", { content: maybe(word), invocationMessage: maybe(word) }),
  onCall("Ready", { invocationMessage: word, toolInput: maybe(word), confirmed: maybe(fc.constant("setting")) }),
  onCall("Confirmed", { approved: fc.boolean(), confirmed: "user-action", reason: "denied" }),
  onCall("Complete", {
    result: record({ success: fc.boolean(), pastTenseMessage: word, content: fc.constant(undefined) }),
    requiresResultConfirmation: maybe(fc.boolean()),
  }),
  onCall("ResultConfirmed", { approved: fc.boolean() }),
  onCall("AuthRequired", { auth: {} }),
  onCall("AuthResolved"),
  action("chat/inputRequested", { request: record({ id }) }),
  action("chat/inputAnswerChanged", {
    requestId: id,
    questionId: id,
    answer: maybe(fc.constant({ state: "skipped" })),
  }),
  action("chat/inputCompleted", { requestId: id, response: "accept" }),
);

const aroundTurns = fc.oneof(
  inTurn("turnStarted", { startedAt, message, queuedMessageId: maybe(id) }),
  inTurn("turnComplete", { duration }),
  inTurn("turnCancelled", { duration }),
  inTurn("error", { duration, part: { kind: "error", error: { errorType: "x", message: "" }, resumable: true } }),
  inTurn("turnResume"),
  action("chat/truncated", { turnId: maybe(id) }),
  action("chat/pendingMessageSet", { kind: pendingKind, id, message }),
  action("chat/pendingMessageRemoved", { kind: pendingKind, id }),
  action("chat/draftChanged", { draft: maybe(fc.constant(message)) }),
  action("chat/isReadChanged", { isRead: fc.boolean() }),
);

const chatActions = fc
  .array(fc.oneof({ arbitrary: duringTurn, weight: 5 }, aroundTurns), { maxLength: 80, size: "max" })
  .map((actions) => [{ type: "chat/turnStarted", turnId: "a", startedAt, message }, ...actions]);

const sessionActions = fc.array(
  fc.oneof(
    action("session/chatAdded", { summary: record({ resource: id, title: word }) }),
    action("session/chatRemoved", { chat: id }),
    action("session/chatUpdated", { chat: id, changes: record({ resource: id, activity: maybe(word) }) }),
    action("session/chatsReordered", { chats: fc.array(id, { maxLength: 3 }) }),
    action("session/defaultChatChanged", { defaultChat: maybe(id) }),
    action("session/workingDirectorySet", { directory: id }),
    action("session/workingDirectoryRemoved", { directory: id }),
    action("session/workingDirectoryReplaced", { directory: id, replacement: id }),
    action("session/inputNeededSet", {
      request: record({ id, kind: fc.constantFrom("chatInput", "toolClientExecution") }),
    }),
    action("session/inputNeededRemoved", { id }),
  ),
  { maxLength: 40, size: "max" },
);

function deepFreeze(value) {
  if (typeof value === "object" && value !== null) Object.values(Object.freeze(value)).forEach(deepFreeze);
  return value;
}

/** Every state on the way, frozen, so that a reducer that changes its input throws. */
function statesOf(reducer, initial, actions) {
  let state = deepFreeze(initial);
  return actions.map((each) => (state = deepFreeze(reducer(state, deepFreeze(each)))));
}

const overTheWire = (value) => JSON.parse(JSON.stringify(value));

test.each([
  ["chat", reduceChat, idleChat, chatActions],
  ["session", reduceSession, session, sessionActions],
])("a client that joins a %s at any point reaches the host's state", (_kind, reducer, initial, arbitrary) => {
  const property = fc.property(arbitrary, fc.nat(), (actions, point) => {
    const states = [initial, ...statesOf(reducer, initial, actions)];
    const joinedAt = point % states.length;
    const copy = overTheWire(actions.slice(joinedAt)).reduce(reducer, overTheWire(states[joinedAt]));
    // Strict, so a key left `undefined` on either side fails it.
    expect(copy).toStrictEqual(states.at(-1));
    expect(copy).toStrictEqual(overTheWire(copy));
  });
  fc.assert(property, RUNS);
});

test("a chat's activity always says what its turn is doing, and a finished turn has no open call", () => {
  const isBlocking = (part) =>
    part.kind === "inputRequest" ? !part.response : /^(pending|auth)/.test(part.toolCall?.status ?? "");
  const property = fc.property(chatActions, (actions) => {
    for (const { status, activeTurn, turns } of statesOf(reduceChat, idleChat, actions)) {
      const working = activeTurn?.responseParts.some(isBlocking) ? Status.inputNeeded : Status.inProgress;
      expect(activeTurn ? [working] : [Status.idle, Status.error]).toContain(status & ACTIVITY_MASK);
      const calls = turns.flatMap((turn) => turn.responseParts).flatMap((part) => part.toolCall ?? []);
      expect(calls.filter((call) => call.status !== "completed" && call.status !== "cancelled")).toEqual([]);
    }
  });
  fc.assert(property, { ...RUNS, numRuns: 100 });
});

test("an action for another turn returns the very same state", () => {
  const property = fc.property(chatActions, duringTurn, (actions, stray) => {
    const state = actions.reduce(reduceChat, idleChat);
    const elsewhere = { ...stray, turnId: "other", requestId: "other" };
    fc.pre(stray.type !== "chat/inputRequested");
    expect(reduceChat(state, elsewhere)).toBe(state);
  });
  fc.assert(property, RUNS);
});

test("merging deltas gives the same state as sending them one by one", () => {
  const property = fc.property(chatActions, fc.array(fc.string()), (actions, pieces) => {
    const state = actions.reduce(reduceChat, idleChat);
    const delta = (content) => ({ type: "chat/delta", turnId: "a", partId: "a", content });
    expect(pieces.map(delta).reduce(reduceChat, state)).toStrictEqual(reduceChat(state, delta(pieces.join(""))));
  });
  fc.assert(property, RUNS);
});

test("reordering a queue neither loses nor doubles a message", () => {
  const name = fc.constantFrom(..."abcdef");
  const property = fc.property(fc.uniqueArray(name), fc.array(name), (ids, order) => {
    const state = { ...idleChat, queuedMessages: ids.map((each) => ({ id: each, message })) };
    const { queuedMessages } = reduceChat(state, { type: "chat/queuedMessagesReordered", order });
    const listed = [...new Set(order)].filter((each) => ids.includes(each));
    expect(queuedMessages.map((each) => each.id)).toEqual([...listed, ...ids.filter((each) => !order.includes(each))]);
  });
  fc.assert(property, RUNS);
});

test("a session never lists a chat or a folder twice, and needs input just while a person is asked", () => {
  const property = fc.property(sessionActions, (actions) => {
    for (const state of statesOf(reduceSession, session, actions)) {
      for (const list of [state.chats.map(({ resource }) => resource), state.workingDirectories ?? []]) {
        expect(new Set(list).size).toBe(list.length);
      }
      const isAsked = state.inputNeeded?.some(({ kind }) => kind === "chatInput") ?? false;
      expect((state.status & ACTIVITY_MASK) === Status.inputNeeded).toBe(isAsked);
    }
  });
  fc.assert(property, { ...RUNS, numRuns: 100 });
});
