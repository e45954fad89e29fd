import { rmSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { type AutomationEntry, AUTOMATIONS_CHANNEL, Meta, Status, taskOfRun } from "../../src/client/index.ts";
import { clockedHost, HOUR, MINUTE } from "../support/host/clocked-host.ts";

const DAY = 24 * HOUR;
/** Oldest first, as day and time. */
const timesOf = ({ runs }: AutomationEntry) =>
  runs.toReversed().map(({ origin }) => origin.scheduledFor.slice(8, 16) + (origin.catchUp ? " late" : ""));
const statusesOf = ({ runs }: AutomationEntry) => runs.toReversed().map(({ lifecycle }) => lifecycle.status);
const withTerms = (terms: object) => ({
  message: { text: "Review it.", origin: { kind: "automation" }, _meta: { [Meta.terms]: terms } },
});

describe("when a schedule fires", () => {
  test("once at its time, across restarts just before and after", async () => {
    const host = await clockedHost();
    const entry = await host.schedule("0 10 * * *", { timeZone: "Europe/Berlin" });
    expect(entry().nextRunAt).toBe("2030-01-07T09:00:00.000Z");

    await host.pass(HOUR - 1);
    await host.restart();
    expect(host.turns).toEqual([]);
    await host.pass(1);
    await host.restart();
    await host.pass(HOUR);

    expect(host.turns.map(({ text }) => text)).toEqual(["Review it."]);
    expect([timesOf(entry()), statusesOf(entry())]).toEqual([["07T09:00"], ["completed"]]);
    expect(entry().nextRunAt).toBe("2030-01-08T09:00:00.000Z");
  });

  test.each([
    ["2030-03-30T23:00:00Z", "31T01:00"],
    ["2030-10-26T23:00:00Z", "27T00:30"],
  ])("once on the night of %s, when 02:30 is skipped or comes twice", async (start, time) => {
    const host = await clockedHost({ start });
    const entry = await host.schedule("30 2 * * *", { timeZone: "Europe/Berlin" });

    for (let quarter = 0; quarter < 16; quarter++) await host.pass(15 * MINUTE).then(() => host.restart());

    expect(timesOf(entry())).toEqual([time]);
  });

  test.each(["off", "asleep"])(
    "once for all that it missed while the host was %s, unless it skips them",
    async (how) => {
      const host = await clockedHost();
      const catching = await host.schedule("0 9 * * *");
      const skipping = await host.schedule("0 9 * * *", { misfirePolicy: "skip" });

      await (how === "off" ? host.restart(3 * DAY) : host.jump(3 * DAY));
      await host.pass(MINUTE);

      expect([timesOf(catching()), timesOf(skipping())]).toEqual([["07T09:00 late"], []]);
      expect(skipping()._meta[Meta.skipped]).toEqual({ reason: "misfire", scheduledFor: "2030-01-07T09:00:00.000Z" });
      expect([catching().nextRunAt, skipping().nextRunAt]).toEqual(Array(2).fill("2030-01-10T09:00:00.000Z"));
    },
  );

  test("not again when the clock is set back, and not a year late when one that ran ahead is put right", async () => {
    const host = await clockedHost();
    const entry = await host.schedule("0 * * * *");
    await host.pass(2.5 * HOUR);

    host.jump(-2 * HOUR);
    await host.pass(2 * HOUR);
    expect(timesOf(entry())).toEqual(["07T09:00", "07T10:00"]);

    for (const ms of [365 * DAY, -365 * DAY]) {
      host.jump(ms);
      await host.pass(HOUR / 4);
    }
    await host.pass(HOUR);
    expect(timesOf(entry()).slice(2)).toEqual(["07T11:00 late", "07T12:00"]);
  });

  test("not for the times that passed while it was paused", async () => {
    const host = await clockedHost();
    const entry = await host.schedule("0 * * * *");
    await host.update(entry(), { enabled: false });
    expect(entry().nextRunAt).toBeUndefined();

    await host.pass(3.5 * HOUR);
    await host.update(entry(), { enabled: true });
    await host.pass(HOUR);

    expect(timesOf(entry())).toEqual(["07T12:00"]);
  });

  test("until its runs are used, which runs by hand are not, and enabling it starts the count again", async () => {
    const host = await clockedHost();
    const entry = await host.schedule("0 * * * *", { disableConditions: [{ kind: "afterRuns", max: 2 }] });
    await host.request("runAutomation", { automation: entry().resource, requestId: "a" });

    await host.pass(4 * HOUR);
    expect(entry()).toMatchObject({ runCount: 2, definition: { enabled: false }, runs: { length: 3 } });

    await host.update(entry(), { enabled: true });
    await host.pass(HOUR);
    await host.update(entry(), { disableConditions: [{ kind: "afterRuns", max: 5 }] });
    expect(entry()).toMatchObject({ runCount: 1, definition: { enabled: true } });
    await host.update(entry(), { disableConditions: [] });
    expect(entry().runCount).toBeUndefined();
  });

  test("until its date, and not as a catch-up after that", async () => {
    const host = await clockedHost();
    const entry = await host.schedule("0 * * * *", {
      disableConditions: [{ kind: "afterDate", date: "2030-01-07T10:30:00Z" }],
    });

    await host.pass(1.5 * HOUR);
    await host.restart(2 * HOUR);

    expect([timesOf(entry()), entry().definition.enabled]).toEqual([["07T09:00"], false]);
  });
});

describe("a run", () => {
  test("has a task of its own, lasts until that is quiet, and is not overlapped", async () => {
    const host = await clockedHost({ play() {} });
    const entry = await host.schedule("*/10 * * * *", withTerms({ allowDelegation: true, limits: { created: 2 } }));
    await host.pass(10 * MINUTE);
    const { resource: run, primarySession } = entry().runs[0];

    await host.turns[0].call("create_session", { prompt: "Look closer." });
    host.turns[0].end("Handed on.");
    await host.pass(10 * MINUTE);

    expect(statusesOf(entry())).toEqual(["running"]);
    expect(entry()).toMatchObject({
      operations: ["update", "remove"],
      _meta: { [Meta.skipped]: { reason: "overlap" } },
    });
    await expect(host.request("runAutomation", { automation: entry().resource, requestId: "a" })).rejects.toThrow(
      /still at work/,
    );
    expect(await host.request("x-hostler/task", { target: taskOfRun(run) })).toMatchObject({ limits: { created: 2 } });
    expect(host.state(primarySession)).toMatchObject({
      title: "Review",
      origin: { automation: entry().resource, run },
    });

    host.turns[1].end("Looks fine.");
    await host.pass(1);
    expect(statusesOf(entry())).toEqual(["running"]);
    host.turns[2].end("All fine.");
    await host.pass(1);
    expect(host.state(run)).toMatchObject({ lifecycle: { status: "completed" }, sessions: { length: 2 } });

    for (const channel of host.state(run).sessions) await host.request("disposeSession", { channel });
    await host.pass(1);
    expect(entry().runs[0]).toMatchObject({ sessionCount: 0, lifecycle: { status: "completed" } });
    expect(host.state(run).primarySession).toBeUndefined();
  });

  test("fails at its budget, and holds up the next while a person has it going again", async () => {
    const host = await clockedHost({ play() {} });
    const entry = await host.schedule("0 * * * *", withTerms({ limits: { tokens: 100 } }));
    await host.pass(HOUR);

    host.turns[0].spend(150);
    await host.pass(MINUTE);
    expect(entry().runs[0].lifecycle).toMatchObject({ status: "failed", error: { errorType: "limit" } });

    await host.request("x-hostler/extendTask", { target: taskOfRun(entry().runs[0].resource) });
    await host.pass(HOUR);
    expect(entry().runs).toHaveLength(1);
  });

  test("can be cancelled once, and a repeated request gives the same run", async () => {
    const host = await clockedHost({ play() {} });
    const entry = await host.schedule("0 * * * *", { enabled: false });
    const ask = () => host.request("runAutomation", { automation: entry().resource, requestId: "a" });
    const { resource } = await ask();
    await host.pass(1);
    const cancel = () => host.dispatch(resource, { type: "automationRun/cancelRequested" });

    await cancel();

    expect([statusesOf(entry()), host.turns[0].isOver]).toEqual([["cancelled"], true]);
    await expect(cancel()).rejects.toThrow(/already ended/);
    await host.restart();
    expect(await ask()).toEqual({ resource });
  });

  test("that the host stopped before starting is started, and one that it cut off is failed and not repeated", async () => {
    const host = await clockedHost({ play() {} });
    const entry = await host.schedule("0 0 1 1 *");
    await Promise.all([
      host.request("runAutomation", { automation: entry().resource, requestId: "a" }),
      host.restart(),
    ]);
    await host.pass(1);
    expect(statusesOf(entry())).toEqual(["running"]);

    await host.restart();
    await host.pass(MINUTE);

    expect(entry().runs).toMatchObject([{ lifecycle: { status: "failed", error: { errorType: "interrupted" } } }]);
    expect(host.turns).toHaveLength(1);
  });

  test("fails with the reason if its folder has gone, and the schedule can still be paused", async () => {
    const host = await clockedHost();
    const entry = await host.schedule("0 * * * *");
    rmSync(host.folder, { recursive: true });

    await host.pass(HOUR);
    await host.update(entry(), { enabled: false });

    expect(entry().runs[0].lifecycle.error.message).toBe(`The folder ${host.folder} does not exist.`);
  });

  test("is forgotten after fifty more", async () => {
    const host = await clockedHost();
    const entry = await host.schedule("* * * * *");
    await host.pass(MINUTE);
    const first = entry().runs[0].resource;

    await host.pass(50 * MINUTE);

    expect([entry().runs.length, host.turns.length]).toEqual([50, 51]);
    expect(() => host.state(first)).toThrow(/no channel/);
  });
});

test("a definition that could not run is refused with the reason, and changes nothing", async () => {
  const host = await clockedHost();
  const entry = await host.schedule("0 * * * *");
  const before = entry();
  const trigger = before.definition.triggers[0];
  const faults: [object, RegExp][] = [
    [{ title: " " }, /title: must not be empty/],
    [{ message: { text: "x", origin: { kind: "user" } } }, /origin "automation"/],
    [{ message: { text: " ", origin: { kind: "automation" } } }, /prompt is empty/],
    [{ message: { text: "x".repeat(70_000), origin: { kind: "automation" } } }, /at most 64 KB/],
    [withTerms({ limits: { costUsd: 1 } }), /reports no cost/],
    [withTerms({ limits: { tokns: 1 } }), /unknown key "tokns"/],
    [{ session: { provider: "nobody" } }, /nobody/],
    [{ session: { model: { id: "m-9" } } }, /m-9/],
    [{ session: { workingDirectories: [`${host.folder}/none`] } }, /does not exist/],
    [{ session: { workingDirectories: [host.folder], config: { isolation: "worktree" } } }, /git/],
    [{ session: { config: { machine: "build" } } }, /runs on the host that holds it/],
    [{ session: { customizations: [{}] } }, /not supported/],
    [{ triggers: [trigger, trigger] }, /id of their own/],
    [{ triggers: [{ id: "e", kind: "event" }] }, /no event triggers/],
    [{ triggers: [{ ...trigger, schedule: { expression: "@daily", timeZone: "UTC" } }] }, /not a cron expression/],
    [{ disableConditions: Array(2).fill({ kind: "afterRuns", max: 1 }) }, /one of each kind/],
  ];

  for (const [fields, reason] of faults) {
    await expect(host.schedule("0 * * * *", fields)).rejects.toThrow(reason);
    await expect(host.update(before, fields)).rejects.toThrow(reason);
  }
  await expect(host.dispatch(AUTOMATIONS_CHANNEL, { type: "automation/set", automation: before })).rejects.toThrow(
    /host's alone/,
  );
  const again = { type: "automation/createRequested", resource: before.resource, definition: before.definition };
  await host.dispatch(AUTOMATIONS_CHANNEL, again);
  await expect(
    host.dispatch(AUTOMATIONS_CHANNEL, { ...again, definition: { ...before.definition, title: "Other" } }),
  ).rejects.toThrow(/already exists/);
  expect(host.state(AUTOMATIONS_CHANNEL).entries).toEqual([before]);
});

test("all but the last five runs are archived, unless a person has taken one up or brought it back", async () => {
  const host = await clockedHost();
  const entry = await host.schedule("0 * * * *");
  const sessions = () =>
    entry()
      .runs.toReversed()
      .map(({ primarySession }) => host.state(primarySession));
  const archived = () => sessions().flatMap((state, run) => (state.status & Status.isArchived ? run : []));
  await host.pass(5 * HOUR);
  const [first, second, third] = sessions().map(({ defaultChat }) => defaultChat);
  await host.send("Why?", second);
  await host.dispatch(third, { type: "chat/draftChanged", draft: { text: "And", origin: { kind: "user" } } });
  expect(archived()).toEqual([]);

  await host.pass(4 * HOUR);
  expect(archived()).toEqual([0, 3]);
  await host.dispatch(first, { type: "chat/isArchivedChanged", isArchived: false });
  await host.pass(HOUR);
  expect(archived()).toEqual([3, 4]);
});

test("a host with nothing to do unattended loads none of the code for it", async () => {
  const host = await clockedHost();

  await host.send("Hello.");
  await host.restart();

  expect(host.state(AUTOMATIONS_CHANNEL)).toEqual({ entries: [] });
  expect(["schedules", "notifier", "resumer"].filter(host.isLoaded)).toEqual([]);
});
