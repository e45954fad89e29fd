// What a chat shows after its conversation has been in the runtime's own CLI. The conformance suite has the real CLIs.
import { appendFileSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { replyText, type Turn } from "../../src/client/index.ts";
import type { Settings } from "../../src/config/settings.ts";
import { puppetHost } from "../support/host/puppet.ts";
import { userTurn } from "../support/host/wire.ts";

const linesOf = (records: object[]) => records.map((record) => `${JSON.stringify(record)}\n`).join("");

/** Long ago, as with a clock that has been set back. */
const turn = (name: string, day: number) => [
  { type: "prompt", text: name, images: [], timestamp: `2020-01-0${day}` },
  { type: "text", text: name },
  { type: "checkpoint", checkpoint: name },
];

/** A chat with the turns a and b, which has been handed over. Each record of its transcript is an event. */
async function handedOver({ settings, fails }: { settings?: Settings; fails?: boolean } = {}) {
  const cli = { reads: 0, opening: async () => {} };
  const open = async () => (cli.reads++, await cli.opening(), (event: object) => [event]);
  const ownCli = async () => ({
    resumeCommand: () => ["puppet"],
    transcripts: { folders: [folder], path: /^(own)\.jsonl$/, open },
  });
  const rig = await puppetHost(settings, {
    agent: { capabilities: { resume: true, fork: true }, ownCli },
    conversation: ({ emit }) => (emit({ type: "handle", handle: "own" }), {}),
  });
  const folder = rig.sandbox.folder();
  const file = join(folder, "own.jsonl");
  let wire = await rig.connect();
  const { chat } = await rig.open(wire);
  await rig.exchange(wire, chat, "a", "a");
  const last = await rig.begin(wire, chat, "b");
  last.say("b");
  last.emit({ type: "turnEnded", failure: fails ? { kind: "failed", message: "Not now." } : undefined });
  await wire.action(({ turnId, duration }) => turnId === last.turnId && duration !== undefined);
  writeFileSync(file, linesOf([...turn("a", 1), ...turn("b", 2)]));
  await wire.result("x-hostler/resumeCommand", { target: chat });

  return {
    rig,
    cli,
    chat,
    file,
    wire: () => wire,
    add: (records: object[]) => appendFileSync(file, linesOf(records)),
    importIt: () => wire.result("x-hostler/import", { provider: "puppet", file }),
    async restart() {
      await rig.restart();
      wire = await rig.connect();
    },
    /** Sends a message, and gives every reply and the remarks in the last turn. */
    async goOn() {
      const sent = await rig.begin(wire, chat, "here");
      await wire.state(chat);
      sent.say("here");
      sent.end();
      await wire.action(({ type, turnId }) => type === "chat/turnComplete" && turnId === sent.turnId);
      const all: Turn[] = (await wire.state(chat)).turns;
      const remarks = all
        .at(-1)!
        .responseParts.flatMap((part) => (part.kind === "systemNotification" ? part.content : []));
      return { replies: all.map(replyText).join(" "), remarks, start: sent.start };
    },
  };
}

test("a chat to which the CLI added nothing goes on as it was, and is not read again", async () => {
  const { goOn, cli, add } = await handedOver();
  expect(await goOn()).toEqual({ replies: "a b here", remarks: [], start: { kind: "resume", handle: "own" } });
  const { reads } = cli;
  add(turn("here", 3));
  expect((await goOn()).replies).toBe("a b here here");
  expect(cli.reads).toBe(reads);
});

test("a turn that the CLI is still writing is completed later, also after a restart", async () => {
  const { goOn, file, add, importIt, restart } = await handedOver();
  const text = linesOf([...turn("c", 3), ...turn("d", 4)]);
  const cut = text.lastIndexOf('"text","text"');
  appendFileSync(file, text.slice(0, cut));
  expect(await importIt()).toMatchObject({ addedTurns: 2, problems: [expect.stringContaining("cut off")] });
  await restart();
  appendFileSync(file, text.slice(cut));
  add(turn("e", 5));
  expect(await goOn()).toMatchObject({ replies: "a b c d e here", remarks: [] });
});

test("many turns are added once and in order", async () => {
  const { goOn, add, importIt } = await handedOver();
  const names = Array.from({ length: 200 }, (_, index) => String(index));
  add(names.slice(0, 90).flatMap((name) => turn(name, 3)));
  expect(await importIt()).toMatchObject({ addedTurns: 90 });
  add(names.slice(90).flatMap((name) => turn(name, 3)));
  expect((await goOn()).replies).toBe(`a b ${names.join(" ")} here`);
});

test("turns of the CLI's that were taken back there go here too", async () => {
  const { goOn, add, importIt } = await handedOver();
  add([...turn("c", 3), ...turn("d", 4), ...turn("e", 5)]);
  await importIt();
  add([{ type: "rewound", keep: 3 }, ...turn("f", 6)]);
  await importIt();
  add([{ type: "rewound", keep: 3 }]);
  expect(await goOn()).toMatchObject({ replies: "a b c here", remarks: [] });
});

test.each(["says so", "is written afresh"])(
  "going back past the hand-over, in a transcript that %s, keeps the turns here and is remarked on once",
  async (how) => {
    const { goOn, file, add } = await handedOver();
    const now = turn("c", 3).map((record) => ({ ...record, timestamp: "2999-01-01" }));
    if (how === "says so") add([{ type: "rewound", keep: 1 }, ...now]);
    else writeFileSync(file, linesOf([...turn("a", 1), ...now]));
    // A record's time is never later than its file's.
    utimesSync(file, new Date("2999-01-01"), new Date("2999-01-01"));
    expect(await goOn()).toMatchObject({ replies: "a b c here", remarks: [expect.stringContaining("went back")] });
    expect((await goOn()).remarks).toEqual([]);
  },
);

test("cutting a chat at the last turn that it shows also cuts those that the CLI has added since", async () => {
  const { goOn, add, wire, chat } = await handedOver();
  add(turn("c", 3));
  await wire().state(chat);
  const { turns } = await wire().action(({ type }) => type === "chat/turnsLoaded");
  add(turn("d", 4));
  await wire().dispatch(chat, { type: "chat/truncated", turnId: turns[2].id });
  expect(await goOn()).toMatchObject({ replies: "a b c here", start: { kind: "fork", checkpoint: "c" } });
});

test("a message runs though the transcript is gone, and the person is told", async () => {
  const { goOn, file } = await handedOver();
  rmSync(file);
  expect(await goOn()).toMatchObject({ replies: "a b here", remarks: [expect.stringContaining("may be missing")] });
});

test("a message runs though the transcript cannot be read in time, and a late read adds nothing", async () => {
  const { goOn, cli, add } = await handedOver({ settings: { timeouts: { startSeconds: 2 } } });
  let release = () => {};
  cli.opening = () => new Promise((resolve) => (release = resolve));
  add(turn("c", 3));
  expect(await goOn()).toMatchObject({ replies: "a b here", remarks: [expect.stringContaining("within 2 seconds")] });
  release();
  expect((await goOn()).replies).toBe("a b here here");
});

test("a queued message that waits for the transcript outlasts the host", async () => {
  const { rig, cli, add, wire, chat, restart } = await handedOver();
  add(turn("c", 3));
  let release = () => {};
  cli.opening = () => new Promise((resolve) => (release = resolve));
  await wire().dispatch(chat, {
    type: "chat/pendingMessageSet",
    kind: "queued",
    id: "q",
    message: userTurn("q").message,
  });
  await expect.poll(() => cli.reads).toBe(2);
  cli.opening = async () => {};
  await restart();
  release();
  expect((await rig.nextTurn()).prompt.text).toBe("q");
  expect((await wire().state(chat)).turns.map(replyText)).toEqual(["a", "b", "c"]);
});

test("a turn that was to be resumed later is, unless the person has gone on in the CLI", async () => {
  const resumeNow = ({ wire, chat }: Awaited<ReturnType<typeof handedOver>>) =>
    wire().result("x-hostler/resumeLater", { target: chat, at: new Date().toISOString() });
  const left = await handedOver({ fails: true });
  await resumeNow(left);
  expect((await left.rig.nextTurn()).prompt.text).toContain("resumed it");

  const goneOn = await handedOver({ fails: true });
  goneOn.add(turn("c", 3));
  await resumeNow(goneOn);
  await goneOn.wire().action(({ type }) => type === "chat/turnsLoaded");
  expect((await goneOn.goOn()).replies).toBe("a b c here");
});
