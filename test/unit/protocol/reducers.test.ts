import { describe, expect, test } from "vitest";
import { reduce } from "../../../src/protocol/reducers/index.ts";
import { Status } from "../../../src/protocol/state.ts";

const startedAt = "2030-01-01T00:00:00.000Z";
const message = { text: "go", origin: { kind: "user" } };
const idleChat = { resource: "ahp-chat:/c", title: "", status: Status.idle, modifiedAt: startedAt, turns: [] };
const session = { provider: "demo", title: "", status: Status.idle, lifecycle: "ready", chats: [], activeClients: [] };

const after = (kind, state, ...actions) => actions.reduce((next, action) => reduce(kind, next, action), state);
const inTurn = (type, fields = {}) => ({ type: `chat/${type}`, turnId: "t", ...fields });
const onCall = (type, fields = {}) => inTurn(`toolCall${type}`, { toolCallId: "call", ...fields });
const running = after("chat", idleChat, inTurn("turnStarted", { startedAt, message }));
const failWith = (resumable) =>
  inTurn("error", { duration: 5, part: { kind: "error", error: { errorType: "x", message: "broke" }, resumable } });

test("an unknown channel kind is an error that lists the known ones", () => {
  expect(() => reduce("toString", {}, {})).toThrow(/Unknown channel kind "toString".*root, session, chat/);
});

test.each(["root", "session", "chat", "terminal", "changeset", "annotations", "resourceWatch"])(
  "the %s reducer ignores an action from a newer peer",
  (kind) => {
    const state = {};
    expect(reduce(kind, state, { type: `${kind}/invented` })).toBe(state);
  },
);

describe("a turn", () => {
  test("a delta copies only its own part", () => {
    const parts = ["a", "b"].map((id) => inTurn("responsePart", { part: { kind: "markdown", id, content: id } }));
    const before = after("chat", running, ...parts);
    const next = reduce("chat", before, inTurn("delta", { partId: "b", content: "!" }));
    expect(next.activeTurn.responseParts[1].content).toBe("b!");
    expect(next.activeTurn.responseParts[0]).toBe(before.activeTurn.responseParts[0]);
    expect(next.turns).toBe(before.turns);
  });

  test("an error part arrives only with the end of the turn", () => {
    expect(reduce("chat", running, inTurn("responsePart", { part: failWith(true).part }))).toBe(running);
  });

  test("it ends at its start plus its duration, keeping the flags", () => {
    const ended = after(
      "chat",
      running,
      { type: "chat/isArchivedChanged", isArchived: true },
      inTurn("turnComplete", { duration: 1500 }),
    );
    expect(ended).toMatchObject({ modifiedAt: "2030-01-01T00:00:01.500Z", status: Status.idle | Status.isArchived });
  });

  test("resuming reopens it with its parts and usage, unread", () => {
    const failed = after("chat", running, inTurn("usage", { usage: { inputTokens: 3 } }), failWith(true), {
      type: "chat/isReadChanged",
      isRead: true,
    });
    expect(failed.status).toBe(Status.error | Status.isRead);
    const resumed = reduce("chat", failed, inTurn("turnResume"));
    expect(resumed).toMatchObject({ status: Status.inProgress, turns: [] });
    expect(resumed.activeTurn).toStrictEqual({
      id: "t",
      startedAt,
      message,
      usage: { inputTokens: 3 },
      responseParts: [failWith(true).part],
    });
  });

  test.each([
    ["its error is not resumable", [failWith(false)]],
    ["it completed", [inTurn("turnComplete", { duration: 1 })]],
    ["another is active", [failWith(true), inTurn("turnStarted", { turnId: "u", startedAt, message })]],
    [
      "it is not the last",
      [failWith(true), inTurn("turnStarted", { turnId: "u", startedAt, message }), { ...failWith(true), turnId: "u" }],
    ],
  ])("it cannot be resumed when %s", (_why, actions) => {
    const state = after("chat", running, ...actions);
    expect(reduce("chat", state, inTurn("turnResume"))).toBe(state);
  });
});

describe("a tool call", () => {
  const start = onCall("Start", { toolName: "sh", displayName: "Shell", contributor: { kind: "mcp" } });
  const options = [{ id: "once", label: "Allow", kind: "approve" }];
  const ask = onCall("Ready", { invocationMessage: "Run", toolInput: "ls", options });
  const allow = onCall("Confirmed", { approved: true, confirmed: "user-action", selectedOptionId: "once" });
  const done = (success, fields = {}) =>
    onCall("Complete", { result: { success, pastTenseMessage: "Ran" }, ...fields });
  const needsAuth = onCall("AuthRequired", { auth: {} });
  const toReview = done(true, { requiresResultConfirmation: true });

  test.each([
    [[onCall("Delta", { content: "l" }), onCall("Delta", { content: "s" })], { partialInput: "ls" }, Status.inProgress],
    [[done(true)], { status: "streaming" }, Status.inProgress],
    [[ask], { status: "pending-confirmation" }, Status.inputNeeded],
    [[ask, allow], { status: "running", selectedOption: options[0] }, Status.inProgress],
    [[ask, { ...allow, editedToolInput: "ls -l" }], { toolInput: "ls -l" }, Status.inProgress],
    [[ask, onCall("Confirmed", { approved: false, reason: "denied" }), allow], { reason: "denied" }, Status.inProgress],
    [[ask, allow, toReview], { status: "pending-result-confirmation" }, Status.inputNeeded],
    [[ask, allow, toReview, onCall("ResultConfirmed", { approved: true })], { status: "completed" }, Status.inProgress],
    [[ask, allow, needsAuth, done(true)], { status: "auth-required" }, Status.inputNeeded],
    [[ask, allow, needsAuth, done(false)], { status: "completed", success: false }, Status.inProgress],
    [[ask, allow, needsAuth, onCall("AuthResolved")], { status: "running" }, Status.inProgress],
  ])("path %# leads to %j", (actions, call, status) => {
    const state = after("chat", running, start, ...actions);
    expect(state.activeTurn.responseParts[0].toolCall).toMatchObject(call);
    expect(state.status).toBe(status);
  });
});

describe("a chat", () => {
  const work = (id, label = id) => ({ id, label, startedAt, kind: "shell", command: "make" });

  test("background work is replaced in place, and its list may be left empty", () => {
    const set = (item) => ({ type: "chat/backgroundWorkSet", work: item });
    const busy = after("chat", idleChat, set(work("a")), set(work("b")), set(work("a", "again")));
    expect(busy.backgroundWork).toEqual([work("a", "again"), work("b")]);
    const removals = ["a", "b"].map((id) => ({ type: "chat/backgroundWorkRemoved", id }));
    expect(after("chat", busy, ...removals).backgroundWork).toEqual([]);
    expect(after("chat", idleChat, ...removals)).toBe(idleChat);
  });

  test.each([
    ["activityChanged", "activity", "Reading"],
    ["draftChanged", "draft", message],
    ["changesetsChanged", "changesets", [{ label: "All" }]],
    ["canvasesChanged", "canvases", [{ resource: "ahp-canvas:/1" }]],
    ["movableChanged", "movable", true],
  ])("%s sets its field, and removes it when the action has none", (name, field, value) => {
    const set = reduce("chat", idleChat, { type: `chat/${name}`, [field]: value });
    expect(set[field]).toBe(value);
    expect(reduce("chat", set, { type: `chat/${name}` })).toStrictEqual(idleChat);
  });

  test("a question named like a built-in property is answered like any other", () => {
    const answer = { state: "skipped" };
    const state = after(
      "chat",
      running,
      { type: "chat/inputRequested", request: { id: "r" } },
      { type: "chat/inputAnswerChanged", requestId: "r", questionId: "__proto__", answer },
    );
    expect(Object.entries(state.activeTurn.responseParts[0].request.answers)).toEqual([["__proto__", answer]]);
  });
});

describe("a session", () => {
  const withChats = { ...session, chats: ["a", "b", "c"].map((resource) => ({ resource })) };
  const reorder = (chats) => reduce("session", withChats, { type: "session/chatsReordered", chats: [...chats] });

  test("its chats take the order of a permutation", () => {
    expect(reorder("cab").chats.map(({ resource }) => resource)).toEqual(["c", "a", "b"]);
  });

  test.each(["abc", "ba", "baa", "bax", "cbax", "cbaa", ""])("the order %j changes nothing", (order) => {
    expect(reorder(order)).toBe(withChats);
  });

  test.each([
    ["b", "x", "axc"],
    ["a", "c", "cb"],
    ["c", "a", "ab"],
    ["x", "y", "abc"],
  ])("replacing folder %s with %s in abc gives %s", (directory, replacement, expected) => {
    const state = { ...session, workingDirectories: [..."abc"] };
    const next = reduce("session", state, { type: "session/workingDirectoryReplaced", directory, replacement });
    expect(next.workingDirectories.join("")).toBe(expected);
  });

  test("only a blocking start of an MCP server can be sent to the background", () => {
    const withServer = (state) => ({
      ...session,
      customizations: [{ id: "plugin", type: "plugin", children: [{ id: "mcp", type: "mcpServer", state }] }],
    });
    const action = { type: "session/mcpServerBackgroundRequested", id: "mcp" };
    expect(reduce("session", withServer({ kind: "starting", blocking: true }), action)).toStrictEqual(
      withServer({ kind: "starting", blocking: false }),
    );
    const ready = withServer({ kind: "ready" });
    expect(reduce("session", ready, action)).toBe(ready);
  });

  test("an empty enablement list returns a plugin and a skill to their defaults", () => {
    const customizations = [
      { id: "plugin", type: "plugin", enablement: [{ kind: "session", enabled: false }] },
      { id: "skill", type: "skill", enabled: false },
    ];
    const toggles = customizations.map(({ id }) => ({ type: "session/customizationToggled", id, enablement: [] }));
    expect(after("session", { ...session, customizations }, ...toggles).customizations).toStrictEqual([
      { id: "plugin", type: "plugin" },
      { id: "skill", type: "skill", enabled: true },
    ]);
  });

  test("settings that it has already change nothing", () => {
    const state = { ...session, config: { schema: {}, values: { level: "ask" } } };
    expect(reduce("session", state, { type: "session/configChanged", config: { level: "ask" } })).toBe(state);
  });
});

test("a terminal's output goes to the command that is running", () => {
  const data = (text) => ({ type: "terminal/data", data: text });
  const state = after(
    "terminal",
    { title: "sh", content: [] },
    data("$ "),
    { type: "terminal/commandExecuted", commandId: "1", commandLine: "ls", timestamp: 0 },
    data("a"),
    data("b"),
    { type: "terminal/commandFinished", commandId: "1" },
    data("$ "),
    { type: "terminal/titleChanged", title: "done" },
    { type: "terminal/exited" },
  );
  expect(state.content.map((part) => part.value ?? part.output)).toEqual(["$ ", "ab", "$ "]);
  expect(state.title).toBe("done");
  expect(state.lifecycle).toStrictEqual({ status: "exited" });
});

test("new content keeps a changeset's status, and its operations unless it brings some", () => {
  const state = { status: "recomputing", files: [], operations: [{ id: "commit" }] };
  const files = [{ id: "a", edit: {} }];
  expect(reduce("changeset", state, { type: "changeset/contentChanged", files })).toStrictEqual({ ...state, files });
});

test("an update to an annotation keeps the fields that it leaves out", () => {
  const annotation = { id: "a", origin: { session: "s" }, resource: "file:///a", resolved: false, entries: [] };
  const action = { type: "annotations/updated", annotationId: "a", resolved: true };
  expect(reduce("annotations", { annotations: [annotation] }, action)).toStrictEqual({
    annotations: [{ ...annotation, resolved: true }],
  });
});
