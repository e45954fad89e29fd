// Turns that would never end, on a host with a small heap.
import { expect, onTestFinished, test } from "vitest";
import { connectTo, openSession } from "../../bench/load/clients.ts";
import { HostProcess, promptFor } from "../../bench/load/host-process.ts";
import { Status, turnError } from "../../src/client/index.ts";
import { TurnSizes } from "../../src/host/ledger/turn-sizes.ts";
import { MAX_TURN_BYTES, MAX_TURN_PARTS } from "../../src/protocol/limits.ts";
import { Sandbox, TestChat } from "../support/host/index.ts";

test.each([
  ["text", { deltas: 1e9, deltaBytes: 20_000 }],
  ["tool output", { items: 1e9, itemBytes: 60_000 }],
])("a turn of endless %s is stopped at the limit and can be read, and its chat goes on", async (_, work) => {
  const sandbox = new Sandbox();
  onTestFinished(() => sandbox.remove());
  const host = await HostProcess.start(sandbox, { heapMegabytes: 256 });
  onTestFinished(() => host.stop());
  const [client, reader] = [await connectTo(host.address), await connectTo(host.address)];
  onTestFinished(() => [client, reader].forEach((each) => each.close()));
  // Only the session is followed, so that no client has to keep up.
  const { session, chat } = await openSession(client, sandbox.home);
  await new TestChat(client, session, chat).start(promptFor(work));
  chat.close();
  await session.until(({ chats }) => chats[0].status & Status.error);

  const reopened = await TestChat.attach(reader, chat.uri);

  const [turn] = reopened.state.turns;
  expect(turnError(turn)).toEqual({ errorType: "tooLong", message: expect.stringContaining("limit of 32 MB") });
  expect(JSON.stringify(turn).length / MAX_TURN_BYTES).toBeGreaterThan(0.95);
  expect((await reopened.send(promptFor({ deltas: 1 }))).state).toBe("complete");
  expect(host.errors()).toEqual([]);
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
