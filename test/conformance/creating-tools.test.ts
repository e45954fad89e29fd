// The host tools that create, rename, archive and delete.
import { expect } from "vitest";
import { Choice, Meta, replyText, Status } from "../../src/client/index.ts";
import { partner } from "../support/agents/index.ts";
import { onEveryAgent, unique } from "../support/conformance.ts";
import { toolCalls } from "../support/host/index.ts";
import { allText, script } from "../support/model/index.ts";

onEveryAgent((test) => {
  test("creates a session on its own model, after one confirmation", async ({ agent, rig, chat }) => {
    await chat.setLevel("ask");
    const { id: model, wire } = agent.models[1];
    const [prompt, title] = [script({ say: "Hello from the child." }), unique("title")];

    const result = await rig.call(chat, "create_session", { prompt, title, notify: false }, { model });

    expect(result.asked).toMatchObject([{ toolName: "create_session" }]);
    expect(JSON.stringify(result.asked)).toContain(prompt);
    expect(toolCalls(result.turn)).toHaveLength(1);
    const child = await rig.linkedChat(result);
    expect(replyText(await child.answered(prompt))).toBe("Hello from the child.");
    expect(rig.model.requestsFor(prompt)).toMatchObject([{ model: wire }]);
    expect(result.text).toContain(`its own worktree, ${child.folder},`);
    expect(child.session.state).toMatchObject({
      provider: agent.id,
      title,
      config: { values: { permissionLevel: "ask", isolation: "worktree" } },
      _meta: { [Meta.parent]: { session: chat.session.uri, chat: chat.uri, turnId: result.turn.id } },
    });
  });

  test("creates a peer chat, after one confirmation", async ({ rig, chat }) => {
    await chat.setLevel("ask");
    const earlier = await chat.send(script({ say: unique("earlier") }));

    for (const [tool, more] of [
      ["create_chat", {}],
      ["create_session", { relationship: "currentSession" }],
    ] as const) {
      const [prompt, title] = [script({ say: "Hello from the peer." }), unique("title")];
      const result = await rig.call(chat, tool, { prompt, title, notify: false, ...more });

      expect(result.asked).toHaveLength(1);
      const peer = await rig.linkedChat(result);
      expect(replyText(await peer.answered(prompt))).toBe("Hello from the peer.");
      expect(chat.session.state.chats).toContainEqual(expect.objectContaining({ resource: peer.uri, title }));
      expect(allText(await rig.model.started(prompt))).not.toContain(replyText(earlier));
    }
  });

  test("is pointed to create_session for a chat on another agent", async ({ rig, chat }) => {
    const result = await rig.call(chat, "create_chat", { prompt: "Hello.", provider: "demo" });

    expect(result).toMatchObject({ ok: false, asked: [], text: expect.stringContaining("create_session") });
  });

  test("changes nothing when creating, sending or deleting is denied", async ({ rig, chat }) => {
    await chat.setLevel("ask");
    const other = await rig.host.openChat({ folder: chat.folder });
    await other.send("Hello.");
    const census = async () =>
      (await rig.host.sessions()).map(({ resource, chats }) => [resource, chats?.length]).sort();
    const before = await census();
    const inputs = {
      create_session: { prompt: "Hello." },
      create_chat: { prompt: "Hello." },
      send_message: { session: other.uri, message: "Hello again." },
      delete_session: { session: other.uri },
    };

    for (const [tool, input] of Object.entries(inputs)) {
      const result = await rig.call(chat, tool, input, { choice: Choice.deny });

      expect(result).toMatchObject({ asked: [{ toolName: tool }], text: expect.stringContaining("denied") });
    }
    expect(await census()).toEqual(before);
    expect(other.state).toMatchObject({ turns: [{ message: { text: "Hello." } }] });
    expect(other.state.activeTurn).toBeUndefined();
  });

  test("stops at a depth of 3, counting sessions and chats alike", async ({ rig, chat }) => {
    await chat.setLevel("full");
    const fourth = script();
    const third = script({ tool: "create_session", input: { prompt: fourth } });
    const second = script({ tool: "create_session", input: { prompt: third, wait: true } });
    const first = script({ tool: "create_chat", input: { prompt: second, wait: true } });

    await rig.call(chat, "create_session", { provider: partner.id, prompt: first, wait: true });

    expect(rig.model.resultsFor(third)).toMatchObject([{ text: expect.stringMatching(/depth|deep/i) }]);
    expect(rig.model.requestsFor(fourth)).toEqual([]);
  });

  test("deletes another session, after one confirmation", async ({ rig, chat }) => {
    await chat.setLevel("ask");
    const other = await rig.open(partner, { folder: chat.folder, level: "ask" });
    await other.send(script());

    const result = await rig.call(chat, "delete_session", { session: other.session.uri });

    expect(result).toMatchObject({ ok: true, asked: [{ toolName: "delete_session" }] });
    expect((await rig.host.sessions()).map(({ resource }) => resource)).not.toContain(other.session.uri);
  });

  test("archives a sibling alone, and a default chat with its session", async ({ rig, chat }) => {
    await chat.setLevel("full");
    const sibling = await chat.createPeer();
    const other = await rig.host.openChat({ folder: chat.folder });

    for (const target of [sibling, other]) await rig.call(chat, "archive_chat", { chat: target.uri });

    const archived = [sibling, other.session, chat, chat.session].map(({ state }) => state.status & Status.isArchived);
    expect(archived.map(Boolean)).toEqual([true, true, false, false]);
  });

  test("renames its chat, and with it the session", async ({ rig, chat }) => {
    const title = unique("title");

    await rig.call(chat, "rename_chat", { title });

    expect(chat.session.state.title).toBe(title);
    expect(chat.session.state.chats[0]).toMatchObject({ resource: chat.uri, title });
  });
});
