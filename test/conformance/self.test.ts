// A chat may not aim a tool at itself, however it spells the target.
import { expect } from "vitest";
import { replyText } from "../../src/client/index.ts";
import type { Profile } from "../support/agents/index.ts";
import { onEveryAgent, unique, type Fixtures } from "../support/conformance.ts";
import { toolCalls, type TestChat } from "../support/host/index.ts";
import { script } from "../support/model/index.ts";
import type { Rig } from "../support/rig.ts";

const idOf = (uri: string) => uri.split("/").at(-1)!;
const base64url = (text: string) => Buffer.from(text).toString("base64url");

function sessionSpellings(agent: Profile, { session }: TestChat): string[] {
  const id = idOf(session.uri);
  const legacyUri = `${agent.id}:/${id}`;
  return [
    session.uri,
    legacyUri,
    `ahp-chat://default/${base64url(session.uri)}`,
    `ahp-chat://default/${base64url(legacyUri)}`,
    `agent-host-session://ahp-session/${id}`,
    `agent-host-session://${agent.id}/${id}`,
    id,
    id.toUpperCase(),
  ];
}

function chatSpellings({ session, uri }: TestChat): string[] {
  const id = idOf(uri);
  return [
    uri,
    `ahp-chat://${id}/${base64url(session.uri)}`,
    `agent-host-session://ahp-session/${idOf(session.uri)}?chat=${id}`,
    id,
    ` ${uri.toUpperCase()} `,
  ];
}

/** Calls a tool once for each input, in one turn in which nobody may be asked, and expects every call to fail. */
async function expectRefusals(rig: Rig, chat: TestChat, tool: string, inputs: object[], reason: RegExp) {
  const prompt = script({ tools: inputs.map((input) => ({ tool, input })) }, { say: "Done." });

  const turn = await chat.send(prompt);

  expect(toolCalls(turn)).toMatchObject(inputs.map(() => ({ status: "completed", success: false })));
  const results = rig.model.resultsFor(prompt);
  expect(results).toMatchObject(inputs.map(() => ({ text: expect.stringMatching(reason) })));
  expect(results.filter(({ isError }) => isError === false)).toEqual([]);
}

async function expectNoSelfMessage(rig: Rig, chat: TestChat, spellings: string[]) {
  const message = unique("to-myself");
  const inputs = spellings.map((session) => ({ session, message }));

  await expectRefusals(rig, chat, "send_message", [...inputs, { ...inputs[0], delivery: "steer" }], /current chat/);

  const { turns, activeTurn, queuedMessages = [], steeringMessage } = (await rig.host.chat(chat.uri)).state;
  expect([activeTurn, steeringMessage, ...queuedMessages]).toEqual([undefined, undefined]);
  expect(turns.filter((turn) => turn.message.text.includes(message))).toEqual([]);
}

function peerOf({ chat, share }: Pick<Fixtures, "chat" | "share">): Promise<TestChat> {
  return share("peer", () => chat.createPeer());
}

onEveryAgent((test) => {
  test("cannot message itself from the default chat, in any spelling", async ({ agent, rig, chat }) => {
    await chat.setLevel("ask");

    await expectNoSelfMessage(rig, chat, [...sessionSpellings(agent, chat), ...chatSpellings(chat)]);
  });

  test("cannot message itself from a peer chat, in any spelling", async ({ rig, chat, share }) => {
    const peer = await peerOf({ chat, share });
    await chat.setLevel("full");

    await expectNoSelfMessage(rig, peer, chatSpellings(peer));
  });

  test("messages a sibling, from the default chat to a peer and back", async ({ rig, chat, share }) => {
    const peer = await peerOf({ chat, share });
    await chat.setLevel("full");

    for (const [sender, receiver, session] of [
      [chat, peer, peer.uri],
      [peer, chat, chat.session.uri],
    ] as const) {
      const message = script({ say: "Received." });
      const result = await rig.call(sender, "send_message", { session, message, notify: false });

      expect(result.json).toMatchObject({ action: "started" });
      expect(replyText(await receiver.answered(message))).toBe("Received.");
    }
  });

  test("cannot delete its own session, from either chat", async ({ agent, rig, chat, share }) => {
    const peer = await peerOf({ chat, share });
    const inputs = [...sessionSpellings(agent, chat), ...chatSpellings(peer)].map((session) => ({ session }));

    await expectRefusals(rig, chat, "delete_session", inputs, /current session/);
    await expectRefusals(rig, peer, "delete_session", inputs, /current session/);

    expect((await rig.host.chat(peer.uri)).session.state.chats).toHaveLength(2);
  });

  test("cannot delete another session through a link to its peer chat", async ({ rig, chat }) => {
    const other = await rig.host.openChat({ folder: chat.folder });
    const inputs = chatSpellings(await other.createPeer()).map((session) => ({ session }));

    await expectRefusals(rig, chat, "delete_session", inputs, /one chat of a session/);

    expect((await rig.host.chat(other.uri)).session.state.chats).toHaveLength(2);
  });

  test("cannot archive itself or its session's default chat", async ({ rig, chat, share }) => {
    const peer = await peerOf({ chat, share });
    const inputs = [peer.uri, chat.uri, chat.session.uri].map((target) => ({ chat: target }));

    await expectRefusals(rig, peer, "archive_chat", inputs, /current|own/);
  });
});
