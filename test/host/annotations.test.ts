// The annotations channel, and what agents are told of it.
import fc from "fast-check";
import { expect, test } from "vitest";
import { reduce, withCommentState } from "../../src/client/index.ts";
import { comment, FEEDBACK, feedback } from "../support/comments.ts";
import { puppetHost } from "../support/host/puppet.ts";
import { ROOT, userTurn } from "../support/host/wire.ts";
import { jsonIn } from "../support/rig.ts";

const RESULT_LIMIT_BYTES = 10_000;
const RANGE = { startLineNumber: 2, startColumn: 1, endLineNumber: 2, endColumn: 5 };

async function openSession(params?: object) {
  const rig = await puppetHost();
  const wire = await rig.connect([ROOT]);
  const { session, chat } = await rig.open(wire, params);
  const channel: string = (await wire.state(session)).annotations.resource;
  return {
    rig,
    wire,
    session,
    chat,
    channel,
    set: (annotation: object) => wire.dispatch(channel, { type: "annotations/set", annotation }),
    stored: async () => (await wire.state(channel)).annotations,
    /** Starts a turn, and returns the function that calls a tool in it. */
    agent: async () => {
      const turn = await rig.begin(wire, chat);
      return async (name: string, input: object = {}) => {
        const result = await turn.callTool({ name, input });
        expect(Buffer.byteLength(result.text)).toBeLessThan(RESULT_LIMIT_BYTES);
        return { ...result, json: jsonIn(result.text) };
      };
    },
    answer: async (approved: boolean) => {
      const { turnId, toolCallId } = await wire.action((action) => action.confirmationTitle);
      const verdict = approved ? { confirmed: "user-action" } : { reason: "denied" };
      await wire.dispatch(chat, { type: "chat/toolCallConfirmed", turnId, toolCallId, approved, ...verdict });
    },
  };
}

test("a reply or a change of state keeps the replies that its sender had yet to see", async () => {
  const { rig, wire, channel, set, stored, agent } = await openSession();
  const call = await agent();
  const other = await rig.connect([channel]);
  const seen = comment("a", feedback("submitted"));
  const texts = ([{ entries }]) => entries.map(({ text }) => text);
  await set(seen);
  await call("replyToComment", { commentId: "a", text: "From the agent" });

  const replied = { ...seen, entries: [...seen.entries, { id: "mine", text: "From the person" }] };
  await wire.dispatch(channel, withCommentState(replied, "accepted"));
  await wire.dispatch(channel, withCommentState(replied, "resolved"));

  expect(texts(await stored())).toEqual(["Text of a", "From the agent", "From the person"]);
  expect(await stored()).toMatchObject([{ resolved: true, _meta: { [FEEDBACK]: { state: "resolved" } } }]);
  await other.settled();
  const mirrored = other
    .actionsOn(channel)
    .reduce((state, action) => reduce("annotations", state, action), { annotations: [] });
  expect(mirrored.annotations).toEqual(await stored());

  await set(seen);
  expect(texts(await stored())).toEqual(["Text of a"]);
});

test("comments reach every subscriber, are counted in the session's entry, and outlive a restart", async () => {
  const { rig, wire, session, chat, channel, set } = await openSession();
  await rig.exchange(wire, chat);
  const other = await rig.connect([channel]);
  const summary = { resource: `${session}/annotations`, annotationCount: 1, entryCount: 2 };

  await set(comment("a"));
  await set(comment("b"));
  for (const action of [
    { type: "annotations/entrySet", annotationId: "a", entry: { id: "r1", text: { markdown: "Yes\0" } } },
    { type: "annotations/entrySet", annotationId: "a", entry: { id: "r2", text: "No" } },
    { type: "annotations/entryRemoved", annotationId: "a", entryId: "r2" },
    { type: "annotations/updated", annotationId: "a", resolved: true },
    { type: "annotations/removed", annotationId: "b" },
  ]) {
    expect((await wire.dispatch(channel, action)).rejectionReason).toBeUndefined();
  }

  await other.settled();
  const seen = other
    .actionsOn(channel)
    .reduce((state, action) => reduce("annotations", state, action), { annotations: [] });
  expect(seen.annotations).toMatchObject([{ id: "a", resolved: true, entries: [{}, { text: { markdown: "Yes\0" } }] }]);
  await wire.settled();
  expect(wire.frames.findLast(({ params }) => params?.changes?.annotations).params.changes.annotations).toEqual(
    summary,
  );

  await rig.restart();
  const later = await rig.connect();
  expect(await later.state(channel)).toEqual(seen);
  expect((await later.state(session)).annotations).toEqual(summary);
  expect((await later.result("listSessions")).items).toMatchObject([{ annotations: summary }]);
});

test("comments go with their session, even if its URI is used again", async () => {
  const { rig, wire, session, channel, set, stored } = await openSession();
  await set(comment("a"));
  const other = await rig.connect([channel]);

  await wire.result("disposeSession", { channel: session });
  expect((await wire.call("subscribe", { channel })).error.code).toBe(-32001);

  await wire.result("createSession", { channel: session, provider: "puppet" });
  expect(await stored()).toEqual([]);
  await set(comment("b"));
  await other.settled();
  expect(other.envelopes).toEqual([]);
});

test("a bad action is rejected with its cause, and changes nothing", async () => {
  const { wire, chat, channel, set, stored } = await openSession();
  await set(comment("a"));
  const before = await stored();
  const entries = (count: number) => Array.from({ length: count }, (_, index) => ({ id: `e${index}`, text: "x" }));
  const backwards = { start: { line: 3, character: 0 }, end: { line: 2, character: 9 } };
  const setting = (changes: object) => ({ type: "annotations/set", annotation: comment("b", changes) });
  const cases: [object, RegExp][] = [
    [setting({ entries: [] }), /entries: must not be empty/],
    [setting({ entries: [...entries(1), ...entries(1)] }), /id of their own/],
    [setting({ entries: entries(101) }), /at most 100 entries/],
    [setting({ entries: [{ id: "e", text: "x".repeat(2 ** 21) }] }), /2 MB/],
    [setting({ range: backwards }), /end before it starts/],
    [setting({ resolved: "yes" }), /resolved/],
    [{ type: "annotations/updated", annotationId: "gone", resolved: true }, /no comment gone/],
    [{ type: "annotations/entrySet", annotationId: "gone", entry: entries(1)[0] }, /no comment gone/],
    [{ type: "annotations/entryRemoved", annotationId: "a", entryId: "a:0" }, /last entry/],
    [userTurn("Wrong channel"), /cannot dispatch/],
  ];

  for (const [action, reason] of cases) expect((await wire.dispatch(channel, action)).rejectionReason).toMatch(reason);

  expect(await stored()).toEqual(before);
  expect((await wire.call("subscribe", { channel: `${chat}/annotations` })).error.code).toBe(-32001);
});

test("whatever a client dispatches, its echoes add up to the host's state", async () => {
  const { wire, channel } = await openSession();
  await wire.state(channel);
  const id = fc.constantFrom("a", "b");
  const entryId = fc.constantFrom("a:0", "b:0", "r");
  const action = fc.oneof(
    id.map((each) => ({ type: "annotations/set", annotation: comment(each) })),
    fc.record({ type: fc.constant("annotations/removed"), annotationId: id }),
    fc.record({ type: fc.constant("annotations/updated"), annotationId: id, resolved: fc.boolean() }),
    fc.record({ type: fc.constant("annotations/entryRemoved"), annotationId: id, entryId }),
    fc.record({
      type: fc.constant("annotations/entrySet"),
      annotationId: id,
      entry: fc.record({ id: entryId, text: fc.string({ unit: "binary" }) }),
    }),
  );

  let state = { annotations: [] as any[] };
  for (const each of fc.sample(action, { seed: 1, numRuns: 150 })) {
    const echo = await wire.dispatch(channel, each);
    if (!echo.rejectionReason) state = reduce("annotations", state, echo.action);
    expect(await wire.state(channel)).toEqual(state);
    expect(state.annotations.every(({ entries }) => entries.length > 0)).toBe(true);
  }
});

test("an attachment gives the model the comments that it names, or else the open ones", async () => {
  const { rig, wire, chat, channel, set } = await openSession();
  await set(comment("open"));
  await set(comment("resolved", { resolved: true }));
  await set(comment("hidden", feedback("created")));
  function attach(fields: object) {
    const action = userTurn("See to these");
    const attachments = [{ type: "annotations", label: "Review", resource: channel, ...fields }];
    return wire.dispatch(chat, { ...action, message: { ...action.message, attachments } });
  }
  async function promptFor(fields: object) {
    await attach(fields);
    const turn = await rig.nextTurn();
    turn.end();
    return turn.prompt.text;
  }

  expect((await promptFor({})).match(/Text of \w+/g)).toEqual(["Text of open"]);
  const named = await promptFor({ annotationIds: ["hidden", "lost"] });
  expect(named.match(/Text of \w+/g)).toEqual(["Text of hidden"]);
  expect(named).toMatch(/file:\/\/\/project\/app.ts.*"startLineNumber":3[^]*lost has been deleted/);
  expect((await attach({ resource: "ahp-session:/none/annotations" })).rejectionReason).toMatch(/annotations channel/);
});

test("a comment with no state is the user's, and the agent can read and resolve it", async () => {
  const { set, stored, agent } = await openSession();
  await set(comment("plain", { range: undefined }));
  await set(comment("odd", { _meta: { [FEEDBACK]: "created" } }));
  const call = await agent();

  expect((await call("listComments")).json).toEqual({
    comments: [
      {
        id: "plain",
        resourceUri: "file:///project/app.ts",
        kind: "user",
        author: "user",
        text: "Text of plain",
        resolved: false,
      },
      expect.objectContaining({ id: "odd" }),
    ],
  });
  await call("resolveComments", { commentIds: ["plain"] });

  expect((await stored())[0]).toEqual(comment("plain", { range: undefined, resolved: true }));
  expect((await call("listComments")).json.comments).toMatchObject([{ id: "odd" }]);
  expect((await call("listComments", { includeResolved: true })).json.comments).toHaveLength(2);
});

test("no tool reaches a hidden comment, and the user's own draft is not even counted", async () => {
  const { set, stored, agent } = await openSession();
  await set(comment("draft", feedback("created", { kind: "user" })));
  const before = await stored();
  const call = await agent();

  expect((await call("listComments", { includeResolved: true })).json).toEqual({ comments: [] });
  expect((await call("viewUnreviewedComments")).json).toEqual({ comments: [] });
  expect(await call("replyToComment", { commentId: "draft", text: "Hm" })).toMatchObject({ ok: false });
  for (const tool of ["resolveComments", "deleteComments"]) {
    expect((await call(tool, { commentIds: ["draft"] })).json.notFoundCommentIds).toEqual(["draft"]);
  }

  expect(await stored()).toEqual(before);
});

test("an agent comments by path even in a read-only session, but not on a backward range", async () => {
  const { wire, session, chat, stored, agent } = await openSession({ config: { permissionLevel: "read-only" } });
  const call = await agent();

  await call("addComment", { resourceUri: "src/a b.ts", range: RANGE, text: "Why?" });
  const backward = await call("addComment", { resourceUri: "a.ts", range: { ...RANGE, endLineNumber: 1 }, text: "No" });

  const [folder] = (await wire.state(session)).workingDirectories;
  expect(await stored()).toMatchObject([{ resource: `${folder}/src/a%20b.ts`, origin: { session, chat } }]);
  expect(backward).toMatchObject({ ok: false, text: expect.stringContaining("end before it starts") });
});

test("allowing a view without a pick shows the comments that were asked about, and no later one", async () => {
  const { wire, set, stored, agent, answer } = await openSession({ config: { permissionLevel: "full" } });
  await set(comment("early", feedback("created")));
  const viewing = (await agent())("viewUnreviewedComments");
  const asked = await wire.action((action) => action.confirmationTitle);
  await set(comment("late", feedback("created")));

  await answer(true);

  expect(asked.invocationMessage).toBe("file:///project/app.ts:3 Text of early");
  expect((await viewing).json.comments).toMatchObject([{ id: "early", author: "agent" }]);
  expect((await stored()).map(({ _meta }: any) => _meta[FEEDBACK].state)).toEqual(["submitted", "created"]);
});

test("a denied view shows nothing", async () => {
  const { set, stored, agent, answer } = await openSession();
  await set(comment("secret", feedback("created")));
  const viewing = (await agent())("viewUnreviewedComments");

  await answer(false);

  expect(await viewing).toMatchObject({ ok: false, text: expect.not.stringContaining("secret") });
  expect(await stored()).toEqual([comment("secret", feedback("created"))]);
});

test("many or long comments come in pages of under 10 KB", async () => {
  const { set, agent } = await openSession();
  const ids = Array.from({ length: 20 }, (_, index) => `c${index}`);
  for (const id of ids) await set(comment(id, { entries: [{ id, text: "é".repeat(id === "c7" ? 50_000 : 500) }] }));
  const call = await agent();

  const listed: any[] = [];
  for (let offset: number | undefined = 0; offset !== undefined;) {
    const { json } = await call("listComments", { offset });
    listed.push(...json.comments);
    offset = json.nextOffset;
  }

  expect(listed.map(({ id }) => id)).toEqual(ids);
  expect(listed.filter(({ text }) => text.endsWith("…"))).toMatchObject([{ id: "c7" }]);
});
