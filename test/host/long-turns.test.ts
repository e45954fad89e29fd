// Turns that would never end, on a host with a small heap.
import { expect, onTestFinished, test } from "vitest";
import { connectTo, openSession } from "../../bench/load/clients.ts";
import { HostProcess, promptFor, type Work } from "../../bench/load/host-process.ts";
import { queueMessage, Status, turnError, userMessage } from "../../src/client/index.ts";
import { TurnSizes } from "../../src/host/ledger/turn-sizes.ts";
import { MAX_TURN_BYTES, MAX_TURN_PARTS } from "../../src/protocol/limits.ts";
import { MEGABYTE } from "../../src/protocol/sizes.ts";
import { Sandbox, TestChat } from "../support/host/index.ts";

/** Only the session is followed, so that no client has to keep up. */
async function startTurn(work: Work) {
  const sandbox = new Sandbox();
  onTestFinished(() => sandbox.remove());
  const host = await HostProcess.start(sandbox, { heapMegabytes: 256 });
  onTestFinished(() => host.stop());
  const client = await connectTo(host.address);
  onTestFinished(() => client.close());
  const { session, chat } = await openSession(client, sandbox.home);
  chat.close();
  await queueMessage(client, chat.uri, userMessage(promptFor(work)));
  return { host, client, session, chat: chat.uri };
}

test.each([
  ["text", { deltas: 1e9, deltaBytes: 20_000 }],
  ["tool output", { items: 1e9, itemBytes: 60_000 }],
])("a turn of endless %s is stopped at the limit and can be read, and its chat goes on", async (_, work) => {
  const { host, client, session, chat } = await startTurn(work);
  await session.until(({ chats }) => chats[0].status & Status.error);

  const reopened = await TestChat.attach(client, chat);

  const [turn] = reopened.state.turns;
  expect(turnError(turn)).toEqual({ errorType: "tooLong", message: expect.stringContaining("limit of 32 MB") });
  expect(JSON.stringify(turn).length / MAX_TURN_BYTES).toBeGreaterThan(0.95);
  expect((await reopened.send(promptFor({ deltas: 1 }))).state).toBe("complete");
  expect(host.errors()).toEqual([]);
});

test("a running turn takes memory in proportion to its tool calls, not to their square", async () => {
  const { host, client, chat } = await startTurn({ items: 3000, deltas: 1e9, pauseMs: 1 });
  const feed = await client.subscribe("chat", chat);
  await feed.until(({ activeTurn }) => activeTurn?.responseParts.at(-1)?.kind === "markdown");

  expect((await host.figures()).heapBytes).toBeLessThan(40 * MEGABYTE);
});

test("parts are limited too, and a resumed turn counts what it already had", () => {
  const part = (content: string) => ({ kind: "systemNotification", content });
  const outgrows = (responseParts: object[]) =>
    new TurnSizes().outgrows(
      { responseParts },
      { responseParts: [...responseParts, part("")] },
      { type: "chat/responsePart", part: part("") },
    );
  const [full, room] = [MAX_TURN_PARTS, MAX_TURN_PARTS - 1].map((count) => Array(count).fill(part("")));

  expect([full, room, [part("é".repeat(MAX_TURN_BYTES / 2))]].map(outgrows)).toEqual([true, false, true]);
});
