// Orders of events that a real runtime gives only by chance.
import { expect, test } from "vitest";
import { Meta, replyText, turnError } from "../../src/client/index.ts";
import { CLEARED } from "../../src/protocol/turns.ts";
import { puppetHost } from "../support/host/puppet.ts";
import { scriptedHost } from "../support/host/scripted-host.ts";

test("keeps the turns that a runtime begins in the same tick as the last one ends", async () => {
  const [chat, turn] = await (await scriptedHost()).begin("Go.");

  turn.end("Asked for.");
  for (const text of ["First unasked.", "Second unasked."]) {
    turn.context.emit({ type: "turnStarted" });
    turn.say(text);
    turn.context.emit({ type: "turnEnded" });
  }

  await chat.feed.until(({ turns }) => turns.length === 3);
  expect(chat.state.turns.map(replyText)).toEqual(["Asked for.", "First unasked.", "Second unasked."]);
});

test("shows an unasked turn that overtakes a queued message, and still sends that message", async () => {
  const host = await scriptedHost();
  const [chat, turn] = await host.begin("Go.");
  await chat.queue("Queued.");

  turn.end();
  turn.context.emit({ type: "turnStarted" });
  turn.say("Unasked. ");
  turn.context.emit({ type: "turnEnded" });
  const next = await host.turn("Queued.");
  next.end("Answered.");

  expect(next.text).toBe("Queued.");
  expect(replyText(await chat.answered("Queued."))).toBe("Unasked. Answered.");
});

test("retells nothing that the agent was told to forget", async () => {
  const host = await scriptedHost();
  const [chat, first] = await host.begin("The secret is marmots.");
  first.end("Noted.");
  await chat.feed.until(({ activeTurn }) => !activeTurn);
  const turnId = await chat.start("/clear");
  const clearing = await host.turn("/clear");
  clearing.context.emit({ type: "notice", text: CLEARED });
  clearing.end();
  await chat.ended(turnId);

  for (const kind of ["fork", "sideChat"] as const) {
    await (await chat.createPeer({ kind, chat: chat.uri, turnId })).start(`In a ${kind}.`);

    expect((await host.turn(`In a ${kind}.`)).text).toBe(`In a ${kind}.`);
  }
});

test("refuses the first tool call past a cap on tokens", async () => {
  const [chat, turn] = await (await scriptedHost()).begin("Go.", { terms: { limits: { tokens: 100 } } });

  turn.spend(100, 0.01);

  expect((await turn.attempt("rename_chat", { title: "Too late" })).ok).toBe(false);
  expect(turnError(await chat.answered("Go."))?.message).toContain("100 of 100 tokens");
});

test("stops a turn under a cap on cost once any of its usage has no cost", async () => {
  const [chat, turn] = await (await scriptedHost()).begin("Go.", { terms: { limits: { costUsd: 5 } } });

  turn.spend(10, 0.01);
  turn.spend(10);

  expect(turnError(await chat.answered("Go."))?.message).toContain("cannot be enforced");
  expect(chat.session.state._meta?.[Meta.spending]).toEqual({ tokens: 20, costUsd: 0.01, costUnknown: true });
});

test("stops showing a wait to try again when the model calls a host tool", async () => {
  const [chat, turn] = await (await scriptedHost()).begin("Go.");
  turn.context.emit({ type: "retrying", reason: "Rate limited", delayMs: 1000 });
  await chat.feed.until(({ activity }) => activity?.includes("Rate limited"));

  await turn.call("get_current_session", {});

  await chat.feed.until(({ activity }) => activity === undefined);
});

test("keeps three of an agent's idle conversations open, and closes the longest idle first", async () => {
  const closed: string[] = [];
  const rig = await puppetHost(undefined, {
    conversation: ({ cwd }) => ({ close: async () => void closed.push(cwd) }),
  });
  const wire = await rig.connect();
  const chats: string[] = [];
  for (let count = 0; count < 5; count++) chats.push((await rig.open(wire)).chat);

  for (const index of [0, 1, 2, 0, 3, 4]) await rig.exchange(wire, chats[index]);

  await expect.poll(() => closed).toEqual([rig.turns[1].cwd, rig.turns[2].cwd]);
});
