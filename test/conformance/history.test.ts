// Peer chats, and going back in a conversation.
import { copyFileSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { replyText, Status } from "../../src/client/index.ts";
import { onEveryAgent, rigForTest, unique } from "../support/conformance.ts";
import { jsonOf } from "../support/host/history.ts";
import type { TestChat } from "../support/host/index.ts";
import { allText, script, type ModelRequest } from "../support/model/index.ts";
import type { Rig } from "../support/rig.ts";

async function say(chat: TestChat, label: string) {
  const words = unique(label);
  return { words, turnId: (await chat.send(script({ say: words }))).id };
}

async function nextRequest(rig: Rig, chat: TestChat): Promise<ModelRequest> {
  const prompt = script({ say: "Next." });
  expect(replyText(await chat.send(prompt))).toBe("Next.");
  return rig.model.started(prompt);
}

/** A runtime's own copy of a conversation has the model's replies as such. The host's retelling quotes them. */
function roleThatSaid(words: string, { messages }: ModelRequest) {
  return messages.find(({ text }) => text.includes(words))?.role;
}

async function restore({ host }: Rig, backup: string): Promise<void> {
  const { data } = host.sandbox;
  await host.stop();
  for (const name of readdirSync(data)) if (name.startsWith("hostler.db")) rmSync(join(data, name));
  copyFileSync(backup, join(data, "hostler.db"));
  await host.restart();
}

onEveryAgent((test) => {
  test("runs a peer chat beside the default chat, with a history of its own", async ({ rig, chat }) => {
    const { words } = await say(chat, "default");
    const gate = unique("gate");
    const turnId = await chat.start(script({ hold: gate }));
    await rig.model.held(gate);

    const peer = await chat.createPeer();
    const request = await nextRequest(rig, peer);
    rig.model.release(gate);

    expect(allText(request)).not.toContain(words);
    expect((await chat.ended(turnId)).state).toBe("complete");
    await chat.client.request("disposeChat", { channel: peer.uri });
    expect(chat.session.state.chats.map(({ resource }) => resource)).not.toContain(peer.uri);
  });

  test("forks at an earlier turn", async ({ agent, rig, chat, instead }) => {
    if (!agent.native.fork) instead("host");
    const kept = await say(chat, "kept");
    const later = await say(chat, "later");

    const fork = await chat.createPeer({ kind: "fork", chat: chat.uri, turnId: kept.turnId });
    expect(replyText(fork.state.turns.at(-1)!)).toBe(kept.words);
    const forked = await nextRequest(rig, fork);

    expect(roleThatSaid(kept.words, forked)).toBe(agent.native.fork ? "assistant" : "user");
    expect(allText(forked)).not.toContain(later.words);
    const original = allText(await nextRequest(rig, chat));
    expect(original).toContain(later.words);
    expect(original).not.toContain(forked.script);
  });

  test("opens a side chat that knows the history but does not show it", async ({ rig, chat, instead }) => {
    instead("host");
    const { words, turnId } = await say(chat, "main");

    const side = await chat.createPeer({ kind: "sideChat", chat: chat.uri, turnId });

    expect(side.state.turns).toEqual([]);
    expect(allText(await nextRequest(rig, side))).toContain(words);
  });

  test("truncates to an earlier turn", async ({ agent, rig, chat, instead }) => {
    if (!agent.native.fork) instead("host");
    const kept = await say(chat, "kept");
    const dropped = await say(chat, "dropped");

    await chat.dispatch({ type: "chat/truncated", turnId: kept.turnId });
    expect(chat.state.turns.at(-1)!.id).toBe(kept.turnId);
    const request = await nextRequest(rig, chat);

    expect(roleThatSaid(kept.words, request)).toBe(agent.native.fork ? "assistant" : "user");
    expect(allText(request)).not.toContain(dropped.words);
  });

  test("forgets what came after a backup, once that is restored", async ({ agent, instead }) => {
    if (!agent.native.fork) instead("host");
    const rig = await rigForTest({ agents: [agent] });
    const [idle, busy] = [await rig.open(agent), await rig.open(agent)];
    const [keptIdle, keptBusy] = [await say(idle, "kept"), await say(busy, "kept")];
    const gate = unique("gate");
    const turnId = await busy.start(script({ hold: gate }));
    await rig.model.held(gate);
    const { file } = await jsonOf(rig.host, "backup", rig.host.sandbox.folder());
    rig.model.release(gate);
    await busy.ended(turnId);
    const [laterIdle, laterBusy] = [await say(idle, "later"), await say(busy, "later")];

    await restore(rig, file);

    const ofIdle = await nextRequest(rig, await rig.host.chat(idle.uri));
    expect(roleThatSaid(keptIdle.words, ofIdle)).toBe(agent.native.fork ? "assistant" : "user");
    expect(allText(ofIdle)).not.toContain(laterIdle.words);
    const ofBusy = allText(await nextRequest(rig, await rig.host.chat(busy.uri)));
    expect(ofBusy).toContain(keptBusy.words);
    expect(ofBusy).not.toContain(laterBusy.words);
  });

  test("goes on from a backup where the runtime has none of its files", async ({ agent, instead }) => {
    instead("host");
    const rig = await rigForTest({ agents: [agent] });
    const chat = await rig.open(agent);
    const { words } = await say(chat, "kept");
    const { file } = await jsonOf(rig.host, "backup", rig.host.sandbox.folder());
    const elsewhere = await rigForTest({ agents: [agent] });

    await restore(elsewhere, file);

    expect(roleThatSaid(words, await nextRequest(elsewhere, await elsewhere.host.chat(chat.uri)))).toBe("user");
  });

  test("keeps a title, a draft, and read and archived marks", async ({ rig, chat, instead }) => {
    instead("host");
    const { client, session } = chat;
    const draft = { text: unique("draft"), origin: { kind: "user" } } as const;
    const listed = async () => (await rig.host.sessions()).find(({ resource }) => resource === session.uri)!;
    await say(chat, "first");

    await client.dispatch(session.uri, { type: "session/titleChanged", title: "My title" });
    await client.dispatch(session.uri, { type: "session/isReadChanged", isRead: true });
    await client.dispatch(session.uri, { type: "session/isArchivedChanged", isArchived: true });
    await chat.dispatch({ type: "chat/draftChanged", draft });

    expect(await listed()).toMatchObject({ status: Status.idle | Status.isRead | Status.isArchived });
    expect((await rig.host.chat(chat.uri)).state.draft).toEqual(draft);

    await client.dispatch(session.uri, { type: "session/isArchivedChanged", isArchived: false });
    expect(allText(await nextRequest(rig, chat))).not.toContain(draft.text);
    expect(await listed()).toMatchObject({ title: "My title", status: Status.idle });
  });
});
