// A host holds all that another machine asks of it to its offers.
import { expect, test } from "vitest";
import { Meta, userMessage } from "../../src/client/index.ts";
import { admitAction } from "../../src/fleet/relay/owner/actions.ts";
import { answerRequest } from "../../src/fleet/relay/owner/requests.ts";
import { shortId } from "../../src/protocol/identity.ts";
import { parseClientAction } from "../../src/protocol/schemas/actions.ts";
import { PARAMS } from "../../src/protocol/schemas/requests.ts";
import { PAIR, scriptedFleet, spawnOn } from "../support/fleet/scripted-fleet.ts";
import { databaseIn, withDatabase } from "../support/host/machine.ts";
import { userTurn, Wire } from "../support/host/wire.ts";

const NOT_OPEN = "is not open to other machines";
const ABOVE = "no level above ask";

/** Those that get past the list. They then fail for want of params, or of a host. */
async function open(names: string[], ask: (name: string) => unknown): Promise<string[]> {
  const refusals = await Promise.all(names.map((name) => (async () => ask(name))().then(() => "", String)));
  return names.filter((_, index) => !refusals[index].includes(NOT_OPEN)).sort();
}

test("of all requests and actions, just these are open to another machine", async () => {
  const fleet: any = { machine: "b" };
  const methods = [...Object.keys(PARAMS), "x-hostler/future", "constructor"];
  expect(await open(methods, (method) => answerRequest({ fleet } as any, method, {}))).toEqual([
    "createChat",
    "createSession",
    "disposeChat",
    "disposeSession",
    "invokeChangesetOperation",
    "resourceRead",
    "resourceResolve",
    ..."changes extendTask patch readRange resumeInbox stopTask task tasks timeline turns"
      .split(" ")
      .map((name) => `x-hostler/${name}`),
  ]);

  const types = [...parseClientAction.byType.keys(), "terminal/input", "automation/set", "chat/future", "chat/delta"];
  const chat =
    "draftChanged inputAnswerChanged inputCompleted isArchivedChanged isReadChanged pendingMessageRemoved pendingMessageSet queuedMessagesReordered toolCallConfirmed truncated turnCancelled turnResume turnStarted";
  expect(await open(types, (type) => admitAction(fleet, { channel: "ahp-chat:/x", action: { type } } as any))).toEqual([
    ...chat.split(" ").map((name) => `chat/${name}`),
    ...["configChanged", "isArchivedChanged", "isReadChanged", "titleChanged"].map((name) => `session/${name}`),
  ]);
});

test("nothing above the offered level is created, messaged, approved or raised to", async () => {
  const { a, b } = await scriptedFleet({ ...PAIR, level: "ask" });
  const { client } = a;
  await expect(a.openOn(b, { permissionLevel: "full" })).rejects.toThrow("full");

  const [own, ownTurn] = await b.begin("At edits", { level: "edits" });
  await a.lists(own);
  const high = await a.chat(own.uri);
  void ownTurn.requestCommand("make");
  await expect(high.approve()).rejects.toThrow(ABOVE);
  for (const act of [
    high.queue("More"),
    high.cancel(),
    high.setLevel("ask"),
    high.createPeer(),
    high.disposeSession(),
  ].map((each) => each.then(() => "", String))) {
    expect(await act).toContain(ABOVE);
  }
  await expect(client.request("x-hostler/stopTask", { target: own.uri })).rejects.toThrow(ABOVE);
  const discard = { channel: `${own.uri}/changeset/session`, operationId: "commit" };
  await expect(client.request("invokeChangesetOperation", discard)).rejects.toThrow(ABOVE);

  const [granted] = await b.begin("Granted", { level: "ask", terms: { grantLevel: "full" } });
  await a.lists(granted);
  await expect((await a.chat(granted.uri)).queue("Use that grant", "steering")).rejects.toThrow(ABOVE);

  const chat = await a.openOn(b);
  await expect(chat.setLevel("edits")).rejects.toThrow(ABOVE);
  const asVsCode = {
    type: "session/configChanged",
    config: { permissionLevel: "ask", permissionMode: "full" },
  } as const;
  await expect((await a.connect("vscode")).dispatch(chat.session.uri, asVsCode)).rejects.toThrow(ABOVE);
  await expect(chat.start("Grant", { terms: { grantLevel: "full" } })).rejects.toThrow(ABOVE);
  await chat.start("Delegate");
  const turn = await b.turn("Delegate");
  await expect(client.request("x-hostler/extendTask", { target: chat.uri, grantLevel: "full" })).rejects.toThrow(ABOVE);
  for (const [tool, input, refusal] of [
    ["create_session", { prompt: "Higher", permissionLevel: "full" }, ABOVE],
    ["create_session", { prompt: "Outside", workspace: b.sandbox.folder() }, "does not offer"],
    ["send_message", { session: own.uri, message: "Higher" }, ABOVE],
    ["search_sessions", { query: "secret", everywhere: true }, NOT_OPEN],
  ] as const) {
    const call = turn.attempt(tool, input);
    await Promise.race([expect(chat.approve()).rejects.toThrow(refusal), call.then(({ text }) => expect.fail(text))]);
    await chat.deny();
    expect((await call).ok).toBe(false);
  }
});

test("a project that is no longer offered is closed, even to a client that has it open", async () => {
  const { a, b } = await scriptedFleet(PAIR);
  const { client } = a;
  // It is not listed yet, so the board does not take its stand-in away.
  const chat = await a.openOn(b);
  const file = b.repo.uri("README.md");
  await expect(client.request("resourceRead", { uri: file })).rejects.toThrow("not within a session's folder");
  await expect(client.request("resourceRead", { uri: `hostler-content:/@b/${b.folder}` })).rejects.toThrow(
    "shares no content",
  );
  await expect(client.request("x-hostler/resumeCommand", { target: chat.uri })).rejects.toThrow(NOT_OPEN);
  const folder = { type: "session/configChanged", config: { folder: b.sandbox.folder() } } as const;
  await client.dispatch(chat.session.uri, folder);
  expect((await b.chat(chat.uri)).folder).toBe(b.folder);

  await b.join({ offers: [] });
  const notOffered = "does not offer that session's project";
  await (await b.chat(chat.uri)).dispatch({ type: "chat/draftChanged", draft: userMessage("Private now") });
  await expect(chat.dispatch(userTurn("Hello"))).rejects.toThrow(notOffered);
  expect(chat.state.draft).toBeUndefined();
  const changes = `${chat.uri}/changeset/session`;
  await expect(client.subscribe("changeset", changes)).rejects.toThrow(notOffered);
  await expect(client.request("fetchTurns", { channel: chat.uri })).rejects.toThrow(notOffered);
  await expect(client.request("x-hostler/turns", { channel: chat.uri })).rejects.toThrow(notOffered);
  await expect(client.request("x-hostler/patch", { channel: changes })).rejects.toThrow(notOffered);
  await expect(client.request("invokeChangesetOperation", { channel: changes, operationId: "merge" })).rejects.toThrow(
    notOffered,
  );
});

test("nothing names a chat that its machine does not offer, and that machine still knows its tree", async () => {
  const { a, b, c } = await scriptedFleet();
  const unoffered = a.sandbox.folder();
  a.repo.git("clone", "--quiet", a.repo.git("remote", "get-url", "origin"), unoffered);
  const [secret, turn] = await a.begin("Secret", { folder: unoffered });
  const beside = a.spawn(turn, "Beside", { workspace: a.folder, worktree: false });
  await secret.approve();
  const child = await spawnOn(b, turn, "Child");
  const grandchild = await spawnOn(b, child, "Grandchild");

  const chats = [await a.chat((await beside).link), await b.chat(child.link), await b.chat(grandchild.link)];
  const listed = JSON.stringify(await Promise.all(chats.map(c.lists)));
  const stored = withDatabase(databaseIn(c.sandbox), (database) => database.prepare("SELECT * FROM chats").all());
  expect(stored).toHaveLength(3);
  for (const uri of [secret.uri, secret.session.uri]) {
    expect(listed + JSON.stringify(stored)).not.toContain(uri.split("/").at(-1));
  }

  const watched = await c.chat(chats[0].uri);
  const deepest = await spawnOn(b, grandchild, "Deepest");
  expect((await deepest.attempt("create_session", { prompt: "Too deep" })).text).toContain('"Secret"');
  await expect.poll(async () => (await a.task(secret.uri)).limitReached?.message).toContain('"Secret"');
  await c.lists(await b.chat(deepest.link));
  const atLimit = await c.chat(deepest.link);
  const target = { target: watched.uri };
  const shown = JSON.stringify([
    [watched, atLimit, await c.chat(child.link)].map(({ state, session }) => [state, session.state]),
    await c.client.request("x-hostler/task", target),
    await c.client.request("x-hostler/timeline", target),
  ]);
  expect(shown).toContain("to a depth of 3");
  for (const name of ["Secret", shortId(secret.uri), shortId(secret.session.uri)]) expect(shown).not.toContain(name);
  expect((await a.chat(child.link)).session.state._meta).toMatchObject({ [Meta.parent]: { chat: secret.uri } });

  await chats[1].dispatch({ type: "session/titleChanged", title: "Renamed" });
  await expect.poll(() => a.lists(chats[1])).toMatchObject({ title: "Renamed" });
  expect((await a.lists(chats[1]))._meta).toMatchObject({ [Meta.parent]: { chat: secret.uri } });
  await a.lists(chats[2]);
  await turn.call("cancel_work", { chat: grandchild.link });
  await expect.poll(() => grandchild.isOver).toBe(true);
});

test("a chat that has moved out of the offers is left out of its session", async () => {
  const { a, b } = await scriptedFleet(PAIR);
  const chat = await a.openOn(b);
  const peer = await (await b.chat(chat.uri)).createPeer();
  await peer.start("Move");
  const moving = await b.turn("Move");
  const moved = moving.call("set_workspace", { workspaceFolder: b.sandbox.folder("secret") });
  await peer.approve();
  await moved;
  moving.end();
  const there = await b.turn("You asked to move");

  void there.requestCommand("a secret command");
  await peer.confirmation();
  await peer.dispatch({ type: "session/titleChanged", title: "A secret title" });
  await b.client.dispatch(chat.session.uri, { type: "session/titleChanged", title: "Last" });
  await chat.session.until(({ title }) => title === "Last");
  expect(JSON.stringify(chat.session.state)).not.toContain("secret");
  const late = await Wire.initialized(a);
  expect(JSON.stringify(await late.state(chat.session.uri))).not.toMatch(new RegExp(`secret|${peer.uri}`));
});
