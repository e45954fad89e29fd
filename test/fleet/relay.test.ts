// A client of one host uses a session of another.
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test, vi } from "vitest";
import { hasFlag, machineOf, replyText, Status, userMessage } from "../../src/client/index.ts";
import { PAIR, readsAs, scriptedFleet } from "../support/fleet/scripted-fleet.ts";
import { TestChat, toolCalls } from "../support/host/chat.ts";
import { databaseIn, withDatabase } from "../support/host/machine.ts";
import { userTurn, Wire } from "../support/host/wire.ts";

/** No action carries a chat's title. */
const converges = (here: TestChat, there: TestChat) =>
  vi.waitFor(() => expect(here.state).toEqual({ ...there.state, title: here.state.title }), 60_000);

test("a session on another machine is created, streamed, approved, answered, cancelled, renamed and deleted", async () => {
  const { a, b } = await scriptedFleet(PAIR);
  const chat = await a.openOn(b);
  expect(machineOf(chat.session.state)).toEqual({ name: "b", isReachable: true });
  expect(chat.session.state.workingDirectories).toEqual([`file://b${b.folder}`]);

  const turnId = await chat.start("Build it");
  const turn = await b.turn("Build it");
  expect(turn.context.cwd).toBe(b.folder);
  turn.say("Working");
  await chat.feed.until(({ activeTurn }) => activeTurn && replyText(activeTurn) === "Working");
  const decision = turn.requestCommand("make");
  await chat.approve();
  expect(await decision).toEqual({ allowed: true });
  const asked = turn.call("ask_user", { question: "Which?", options: ["Red", "Blue"] });
  await chat.answer("Blue");
  expect((await asked).text).toContain("Blue");
  await chat.queue("And then this");
  expect(await chat.cancel()).toMatchObject({ id: turnId, state: "cancelled" });
  await a.client.request("x-hostler/resumeInbox", { target: chat.uri });
  (await b.turn("And then this")).end("Done");
  await chat.answered("And then this");

  const peer = await chat.createPeer({ kind: "fork", chat: chat.uri, turnId });
  expect(peer.state.turns.map(({ id }) => id)).toEqual([turnId]);
  await peer.dispatch({ type: "session/titleChanged", title: "The fork" });
  await a.client.dispatch(chat.session.uri, { type: "session/titleChanged", title: "Renamed" });
  await a.client.dispatch(chat.session.uri, { type: "session/isArchivedChanged", isArchived: true });
  await a.lists(chat);
  const there = await b.chat(chat.uri);
  expect(there.session.state).toMatchObject({ title: "Renamed", chats: [{}, { title: "The fork" }] });
  expect(hasFlag(there.session.state, Status.isArchived)).toBe(true);
  await expect.poll(() => chat.session.state.chats).toEqual(there.session.state.chats);
  await converges(chat, there);

  await chat.disposeSession();
  for (const host of [a, b]) await expect(host.chat(chat.uri)).rejects.toThrow("There is no session or chat");
});

test("echoes, rejections and pages go to the right client, under this host's numbers, and are replayed", async () => {
  const { a, b } = await scriptedFleet(PAIR);
  const chat = await b.openChat();
  for (const text of ["One", "Two", "Three"]) {
    await chat.start(text);
    (await b.turn(text)).end();
    await chat.idle();
  }
  await a.lists(chat);
  const [sender, watcher, stranger] = await Promise.all([1, 2, 3].map(() => Wire.initialized(a)));
  const [short, whole] = await Promise.all([sender.state(chat.uri, { view: { turns: 1 } }), watcher.state(chat.uri)]);
  expect(short).toMatchObject({ turns: [{ message: { text: "Three" } }], turnsNextCursor: "turns-before-2" });
  expect(whole.turns).toEqual(chat.state.turns);

  await sender.result("fetchTurns", { channel: chat.uri, cursor: short.turnsNextCursor });
  expect(sender.actionsOn(chat.uri)).toEqual([{ type: "chat/turnsLoaded", turns: chat.state.turns.slice(0, 2) }]);
  const bad = { type: "chat/turnCancelled", turnId: "none", duration: 0 };
  expect(await sender.dispatch(chat.uri, bad)).toMatchObject({
    action: bad,
    rejectionReason: "Turn none is not running.",
  });
  const draft = { type: "chat/draftChanged", draft: userMessage("Soon") };
  const echo = await stranger.dispatch(chat.uri, draft);
  await watcher.action(({ type }) => type === draft.type);
  expect(echo.rejectionReason).toBeUndefined();
  expect(watcher.envelopes).toEqual([echo]);

  watcher.socket.terminate();
  const started = userTurn("Four");
  await sender.dispatch(chat.uri, started);
  expect((await sender.dispatch(chat.uri, started)).rejectionReason).toMatch(/^Already received/);
  const back = await Wire.open(a, watcher.clientId);
  const resume = { clientId: watcher.clientId, lastSeenServerSeq: echo.serverSeq, subscriptions: [chat.uri] };
  const { type, actions } = await back.result("reconnect", resume);
  expect(type).toBe("replay");
  expect(actions[0]).toMatchObject({ action: { turnId: started.turnId }, origin: { clientId: sender.clientId } });
  const numbers = sender.envelopes.map(({ serverSeq }) => serverSeq);
  expect(numbers).toEqual([...new Set(numbers)].sort((x, y) => x - y));
});

test("large content, changes and attached files cross over", async () => {
  const { a, b } = await scriptedFleet(PAIR);
  const chat = await a.openOn(b, { permissionLevel: "full" });
  const [here, there] = [a.repo, b.repo];
  here.write("notes.txt", "only on a");
  here.write("long.txt", "x".repeat(200_000));
  const attachments = ["notes.txt", "long.txt"].map((label) => ({ type: "resource", label, uri: here.uri(label) }));
  await chat.start("Read this", { attachments });
  const turn = await b.turn("Read this");
  expect(turn.text).toMatch(/only on a[^]*long\.txt\nThat is on the user's machine/);
  const output = "x".repeat(2_000_000);
  const use = { id: "big", name: "cat", title: "cat", input: {}, effect: { kind: "read" } } as const;
  turn.context.emit({ type: "toolStarted", use });
  turn.context.emit({ type: "toolEnded", id: use.id, ok: true, output });
  there.write("made.txt", "on b\n");
  turn.end();

  const read = async (uri: string) => (await a.client.request("resourceRead", { uri, encoding: "utf-8" })).data;
  const [call] = toolCalls(await chat.answered("Read this"));
  expect(await read(call.content[1].uri)).toBe(output);
  const changes = await a.client.subscribe("changeset", `${chat.uri}/changeset/session`);
  const file = await changes.until(({ files }) => files[0]);
  expect(await read(file.edit.after!.content.uri)).toBe("on b\n");
  const target = { kind: "resource", resource: file.id } as const;
  await a.client.request("invokeChangesetOperation", {
    channel: changes.uri,
    operationId: "discard-changes",
    target,
  });
  await changes.until(({ files }) => files.length === 0);
  expect(there.git("status", "--porcelain")).toBe("");
});

test("while the link is cut a session reads as unreachable and messages wait, and then all catches up", async () => {
  const { a, b, connected } = await scriptedFleet(PAIR);
  const chat = await a.openOn(b);
  const first = await chat.start("First");
  const turn = await b.turn("First");

  a.link.cut();
  // It leaves before the host can know that the link is gone.
  const inFlight = chat.start("In flight");
  await readsAs(chat, false);
  await inFlight;
  await chat.queue("While away");
  const removed = await chat.queue("Second thoughts");
  await chat.dispatch({ type: "chat/pendingMessageRemoved", kind: "queued", id: removed });
  expect(chat.state.activity).toBe("b is unreachable");
  expect(chat.state.queuedMessages!.map(({ message }) => message.text)).toEqual(["In flight", "While away"]);
  await expect(chat.cancel()).rejects.toThrow("The machine b is unreachable");
  await expect(a.task(chat.uri)).rejects.toThrow("The machine b is unreachable");
  const local = await a.begin("Local work");
  local[1].end();
  turn.say("Said while away");

  a.link.mend();
  await readsAs(chat, true);
  await connected();
  await chat.feed.until(({ queuedMessages }) => queuedMessages?.every(({ message }) => message._meta));
  turn.end();
  expect(replyText(await chat.ended(first))).toBe("Said while away");
  for (const text of ["In flight", "While away"]) (await b.turn(text)).end();
  await chat.answered("While away");
  expect(chat.state.turns.map(({ message }) => message.text)).toEqual(["First", "In flight", "While away"]);
  await converges(chat, await b.chat(chat.uri));
});

test("a change to a message that its machine may have is refused, and one to a message that never left is made", async () => {
  const { a, b } = await scriptedFleet(PAIR);
  const chat = await a.openOn(b);
  const set = (id: string, text: string) =>
    chat.dispatch({ type: "chat/pendingMessageSet", kind: "queued", id, message: userMessage(text) });
  const remove = (id: string) => chat.dispatch({ type: "chat/pendingMessageRemoved", kind: "queued", id });
  await chat.start("First");
  const first = await b.turn("First");
  await set("arrived", "Arrived");

  a.link.loseReplies();
  const unanswered = set("unanswered", "Unanswered");
  await (await b.chat(chat.uri)).feed.until(({ queuedMessages }) => queuedMessages?.length === 2);
  a.link.cut();
  await unanswered;
  await set("unanswered", "Unanswered");
  for (const id of ["arrived", "unanswered"]) {
    await expect(set(id, "Edited")).rejects.toThrow(/b is unreachable|may have reached b/);
    await expect(remove(id)).rejects.toThrow(/b is unreachable|may have reached b/);
  }
  await set("kept", "A draft");
  await set("kept", "Kept");

  first.end();
  for (const text of ["Arrived", "Unanswered"]) (await b.turn(text)).end();
  a.link.mend();
  await b.turn("Kept");
  await chat.feed.until(({ activeTurn, queuedMessages }) => activeTurn?.message.text === "Kept" && !queuedMessages);
  await expect(set("kept", "Too late")).rejects.toThrow("already been handed to the agent");
  expect(b.turns).toHaveLength(4);
});

test("a waiting message outlives both hosts' restarts and runs once, and a refused one is kept", async () => {
  const { a, b, connected } = await scriptedFleet(PAIR);
  const { uri } = await a.openOn(b, { permissionLevel: "edits" }).then(async (chat) => {
    await chat.start("First");
    await b.turn("First");
    await a.lists(chat);
    b.link.cut();
    a.link.cut();
    await readsAs(chat, false);
    return chat;
  });
  const action = userTurn("Sent twice");
  await a.client.dispatch(uri, action);
  await a.client.dispatch(uri, action);
  await Promise.all([a.restart(), b.restart()]);

  const chat = await TestChat.attach(await a.lastingClient(), uri);
  expect(chat.state).toMatchObject({ turns: [], queuedMessages: [{ message: { text: "Sent twice" } }] });
  for (const { link } of [a, b]) link.mend();
  (await b.turn("Sent twice")).end();
  await chat.ended(action.turnId);
  await chat.dispatch(action);
  expect(chat.state.turns.map(({ state }) => state)).toEqual(["error", "complete"]);
  expect(chat.state.queuedMessages).toBeUndefined();

  a.link.cut();
  await readsAs(chat, false);
  await chat.queue("Too late");
  await b.join({ level: "ask" });
  a.link.mend();
  await connected();
  await chat.feed.until(({ activity }) => activity?.includes("no level above ask"));
  expect(chat.state.queuedMessages).toMatchObject([{ message: { text: "Too late" } }]);
  expect(b.prompts("Too late")).toEqual([]);
});

test("a waiting message whose session goes, or whose host leaves, is kept and told of", async () => {
  const { a, b } = await scriptedFleet(PAIR);
  const [deleted, kept] = [await a.openOn(b), await a.openOn(b)];
  for (const chat of [deleted, kept]) {
    await chat.start("First");
    await a.lists(chat);
  }
  const file = join(dirname(databaseIn(a.sandbox)), "unsent-messages.txt");

  a.link.cut();
  await readsAs(deleted, false);
  await deleted.queue("Too late");
  expect(await a.status()).toMatchObject({ machines: [{}, { lettersWaiting: 1 }] });
  await b.client.request("disposeSession", { channel: deleted.session.uri });
  a.link.mend();
  await expect.poll(async () => (await a.status()).unsent, { timeout: 60_000 }).toContain(file);

  await readsAs(kept, true);
  a.link.cut();
  await readsAs(kept, false);
  await kept.queue("Never sent");
  expect((await a.run(["fleet", "leave"])).stderr).toContain(file);
  expect(readFileSync(file, "utf8")).toMatch(/on b\nToo late\n[^]*on b\nNever sent\n/);
});

test("each message starts one turn, in order, whichever link is cut under it, and a replica goes once unused", async () => {
  const { a, b, connected } = await scriptedFleet(PAIR);
  const chat = await a.openOn(b, {}, await a.lastingClient());
  const texts = Array.from({ length: 24 }, (_, index) => `Message ${index}.`);
  for (const [index, text] of texts.entries()) {
    const { link } = index % 12 < 6 ? a : b;
    if (index % 12 === 2) link.loseReplies();
    const sent = chat.queue(text);
    if (index % 12 === 2) await b.chat(chat.uri);
    if (index % 6 === 2) link.cut();
    if (index % 6 === 2) link.mend();
    await sent;
    if (index % 6 === 5) await connected();
  }
  for (const text of texts) (await b.turn(text)).end();
  await chat.answered(texts.at(-1)!);
  await chat.idle();
  expect(chat.state.turns.map(({ message }) => message.text)).toEqual(texts);

  chat.feed.close();
  await chat.client.request("listSessions");
  a.link.cut();
  await readsAs(chat, false);
  expect((await a.chat(chat.uri)).state).toMatchObject({ turns: [], activity: "b is unreachable" });
});

test("the commands work on a session of another machine, and one that follows it outlasts a cut", async () => {
  const { a, b } = await scriptedFleet(PAIR);
  const running = a.run(["run", "--machine", "b", "--agent", "alpha", "--cwd", a.folder, "Write it"]);
  const turn = await b.turn("Write it");
  const [{ resource }] = (await b.client.request("listSessions")).items;
  const decision = turn.requestCommand("make");
  const watched = await a.chat(resource);
  await watched.confirmation();
  expect(await a.run(["approve", resource])).toMatchObject({ code: 0, stdout: expect.stringContaining("make") });
  await decision;
  expect((await a.run(["tree", resource, "--once"])).stdout).toContain("Write it");

  a.link.cut();
  await readsAs(watched, false);
  b.repo.write("made.txt", "on b\n");
  turn.end("Written");
  expect(await a.run(["send", resource, "Later"])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("b is unreachable"),
  });
  expect(await a.run(["approve", resource])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("b is unreachable"),
  });
  a.link.mend();
  (await b.turn("Later")).end();
  expect(await running).toMatchObject({ code: 0, stdout: expect.stringContaining("Written") });

  const sent = a.run(["send", "--wait", resource, "More"]);
  (await b.turn("More")).end("Nothing more");
  expect(await sent).toMatchObject({ code: 0, stdout: "Nothing more\n" });
  await watched.client.dispatch(resource, { type: "session/titleChanged", title: "The write-up" });
  await expect.poll(async () => (await a.client.request("listSessions")).items[0].title).toBe("The write-up");
  expect(await a.run(["wait", "the write-up"])).toMatchObject({ code: 0 });
  const [diff, exported] = await Promise.all([a.run(["diff", resource]), a.run(["export", resource])]);
  expect(diff.stdout).toContain("+on b");
  expect(exported.stdout).toMatch(/Write it[^]*Written[^]*Nothing more/);
});

test("a host in a fleet can delete a damaged session of its own", async () => {
  const { a } = await scriptedFleet(PAIR);
  const chat = await a.openChat();
  withDatabase(databaseIn(a.sandbox), (database) =>
    database.exec(`INSERT INTO inbox SELECT id, 'message', 1, 'task', '{"cut' FROM chats`),
  );
  await expect(a.chat(chat.uri)).rejects.toThrow("is damaged");

  await chat.disposeSession();

  await expect(a.chat(chat.uri)).rejects.toThrow("There is no session or chat");
});
