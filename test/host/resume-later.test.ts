import { expect, test } from "vitest";
import { Meta, resetTimeOf, turnError } from "../../src/client/index.ts";
import { clockedHost, HOUR, MINUTE } from "../support/host/clocked-host.ts";

/** A chat whose turn a vendor's limit has stopped, with a resume planned for when that resets in two hours. */
async function limited() {
  const host = await clockedHost({ play() {} });
  const resetsAtMs = host.now() + 2 * HOUR;
  const hitLimit = async () => {
    host.turns
      .at(-1)
      .context.emit({ type: "turnEnded", failure: { kind: "rateLimited", message: "No more.", resetsAtMs } });
    await host.pass(1);
  };
  const { session, chat } = await host.send("Work.");
  await hitLimit();
  const { at } = await host.request("x-hostler/resumeLater", { target: chat });
  return { host, session, chat, at, hitLimit, planned: () => host.state(session)._meta?.[Meta.resumeAt] };
}

test("a turn resumes once, just after the reset, across a restart and a sleep", async () => {
  const { host, chat, at, planned, hitLimit } = await limited();
  expect(resetTimeOf(turnError(host.state(chat).turns[0]))).toBe("2030-01-07T10:00:00.000Z");
  expect([at, planned()]).toEqual(["2030-01-07T10:00:30.000Z", { [chat]: at }]);

  await host.restart(HOUR);
  await host.pass(MINUTE);
  expect(host.turns).toHaveLength(1);
  host.jump(HOUR);
  await host.pass(MINUTE);

  expect([host.turns.length, host.state(chat).activeTurn.message.text]).toEqual([2, "Work."]);
  expect(planned()).toBeUndefined();
  await hitLimit();
  await host.pass(HOUR);
  expect(host.turns).toHaveLength(2);
  await expect(host.request("x-hostler/resumeLater", { target: chat })).rejects.toThrow(/did not say when/);
});

test.each<[string, (limit: Awaited<ReturnType<typeof limited>>) => Promise<unknown>]>([
  ["sends a message", ({ host, chat, hitLimit }) => host.send("Never mind.", chat).then(hitLimit)],
  [
    "resumes it by hand",
    ({ host, chat, hitLimit }) =>
      host.dispatch(chat, { type: "chat/turnResume", turnId: host.state(chat).turns[0].id }).then(hitLimit),
  ],
  ["stops the task", ({ host, chat }) => host.request("x-hostler/stopTask", { target: chat })],
  [
    "archives the session",
    ({ host, session }) => host.dispatch(session, { type: "session/isArchivedChanged", isArchived: true }),
  ],
  ["calls it off", ({ host, chat }) => host.request("x-hostler/resumeLater", { target: chat, cancel: true })],
])("the plan is dropped when the person %s", async (_, moveOn) => {
  const limit = await limited();

  await moveOn(limit);
  await limit.host.pass(MINUTE);
  const turns = limit.host.turns.length;

  expect(limit.planned()).toBeUndefined();
  await limit.host.pass(3 * HOUR);
  expect(limit.host.turns).toHaveLength(turns);
});

test("a chat whose last turn did not fail has nothing to resume", async () => {
  const host = await clockedHost();
  const { chat } = await host.send("Work.");

  const planning = host.request("x-hostler/resumeLater", { target: chat, at: "2030-01-08T00:00:00Z" });

  await expect(planning).rejects.toThrow(/nothing to resume/);
});
