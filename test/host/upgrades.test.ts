// Data folders that earlier formats wrote, and what is left in one when a session is deleted.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { connectTo, openSession } from "../../bench/load/clients.ts";
import { HostProcess, promptFor } from "../../bench/load/host-process.ts";
import { replyText, turnError } from "../../src/client/index.ts";
import { MIGRATIONS } from "../../src/store/migrations.ts";
import { Sandbox, TestChat } from "../support/host/index.ts";
import { databaseIn, filesHolding, withDatabase } from "../support/host/machine.ts";
import { keptFormats, unpackFixture } from "../upgrades/fixture.ts";
import { readLater } from "../upgrades/later-formats.ts";
import { readAll, TALK_WORD } from "../upgrades/populate.ts";

function sandboxForTest(): Sandbox {
  const sandbox = new Sandbox();
  onTestFinished(() => sandbox.remove());
  return sandbox;
}

async function start(sandbox: Sandbox) {
  const host = await HostProcess.start(sandbox);
  onTestFinished(() => host.stop());
  const client = await connectTo(host.address);
  onTestFinished(() => client.close());
  return { host, client };
}

const valueIn = (file: string, sql: string) =>
  withDatabase(file, (database) => Object.values(database.prepare(sql).get())[0]);

test.each(keptFormats())("%s opens whole, and its chats go on", async (format) => {
  const sandbox = sandboxForTest();
  const { running, later, ...shown } = unpackFixture(format, sandbox);
  const { host, client } = await start(sandbox);

  const cutOff = await TestChat.attach(client, running.chat);
  expect((await cutOff.answered("Waiting in the queue")).state).toBe("complete");
  const [first] = cutOff.state.turns;
  expect([replyText(first!), turnError(first!)?.errorType]).toEqual([running.said, "interrupted"]);
  delete shown.chats[running.chat];
  expect(await readAll(client)).toMatchObject(shown);
  for (const each of Object.values(shown)) expect(Object.keys(each).length).toBeGreaterThan(1);
  expect(await readLater(client, TALK_WORD)).toMatchObject(
    later ?? { hits: expect.arrayContaining([expect.anything()]) },
  );

  for (const uri of Object.keys(shown.chats)) {
    const chat = await TestChat.attach(client, uri);
    // The worktree's session has no repository here, and an outside caller has no runtime.
    if (!chat.folder.endsWith("/folder") || chat.session.state.provider === "outside") continue;
    expect((await chat.send(promptFor({ deltas: 1 }))).state).toBe("complete");
  }
  expect(host.errors()).toEqual([]);
  expect(valueIn(databaseIn(sandbox), "PRAGMA integrity_check")).toBe("ok");
  expect(valueIn(databaseIn(sandbox), "PRAGMA user_version")).toBe(MIGRATIONS.length);
});

test("a migration that is killed half-way leaves the old format and a copy, and the next start does it all", async () => {
  const sandbox = sandboxForTest();
  const { sessions } = unpackFixture("format-1", sandbox);
  const [file, copy] = [databaseIn(sandbox), `${databaseIn(sandbox)}.format-1`];
  const endless = `DELETE FROM sessions; CREATE TABLE filler (bytes);
    WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 1e10)
    INSERT INTO filler SELECT zeroblob(4000) FROM n WHERE i < 2000`;
  const script = `const { Database } = await import("${new URL("../../src/store/database.ts", import.meta.url)}");
    new Database(process.argv[1], ["", process.argv[2]]);`;
  const child = spawn(process.execPath, ["--import=tsx", "--input-type=module", "-e", script, file, endless]);
  onTestFinished(() => void child.kill("SIGKILL"));
  await expect.poll(() => statSync(`${file}-wal`, { throwIfNoEntry: false })?.size ?? 0).toBeGreaterThan(4e6);

  child.kill("SIGKILL");
  await once(child, "exit");

  for (const each of [file, copy]) {
    expect([valueIn(each, "PRAGMA user_version"), valueIn(each, "SELECT count(*) FROM sessions")]).toEqual([1, 6]);
  }
  expect(statSync(copy).mode & 0o777).toBe(0o600);
  const { client } = await start(sandbox);
  expect((await readAll(client)).sessions).toMatchObject(sessions);
});

test("a deleted session's text leaves the database, its log and the copy from before an upgrade", async () => {
  const sandbox = sandboxForTest();
  const { sessions } = unpackFixture("format-1", sandbox);
  const file = databaseIn(sandbox);
  withDatabase(file, (database) =>
    database.exec(`INSERT INTO facts VALUES ('old', replace(hex(zeroblob(9000)), '00', 'forgotten'));
      DELETE FROM facts WHERE key = 'old'`),
  );
  expect(filesHolding(sandbox.data, "forgotten")).not.toEqual([]);
  const { client } = await start(sandbox);
  expect(filesHolding(sandbox.data, TALK_WORD)).toEqual(expect.arrayContaining(["hostler.db", "hostler.db.format-1"]));

  await client.request("disposeSession", {
    channel: Object.keys(sessions).find((uri) => sessions[uri].title === "Talk"),
  });

  expect([TALK_WORD, "forgotten"].flatMap((word) => filesHolding(sandbox.data, word))).toEqual([]);
  expect(existsSync(`${file}.format-1`) && valueIn(`${file}.format-1`, "SELECT count(*) FROM sessions")).toBe(5);
});

test("a sweep that the last host did not finish is done at the start", async () => {
  const sandbox = sandboxForTest();
  unpackFixture("format-2", sandbox);
  const file = databaseIn(sandbox);
  withDatabase(file, (database) => database.exec("INSERT OR REPLACE INTO facts VALUES ('needsSweep', 'true')"));
  const bytes = readFileSync(file);
  const page = valueIn(file, "SELECT rootpage FROM sqlite_schema WHERE name = 'letters'");
  bytes.write("leftover", (page - 0.5) * valueIn(file, "PRAGMA page_size"));
  writeFileSync(file, bytes);

  await start(sandbox);

  await expect.poll(() => filesHolding(sandbox.data, "leftover")).toEqual([]);
});

test("no text is left of sessions whose rows shared pages with others", async () => {
  const sandbox = sandboxForTest();
  const { client } = await start(sandbox);
  const wordOf = (index: number) => `secret${index}word`;
  const chats = await Promise.all(
    Array.from({ length: 40 }, async (_, index) => {
      const { session, chat: feed } = await openSession(client, sandbox.home);
      const chat = new TestChat(client, session, feed);
      for (let turn = 0; turn < 8; turn++) {
        const text = `${wordOf(index)} `.repeat(1 + ((index * 37 + turn * 11) % 60));
        await chat.send(promptFor({ items: 1, deltas: 3 }, text));
      }
      return chat;
    }),
  );

  for (let step = 0; step < chats.length; step++) {
    const index = (step * 7) % chats.length;
    expect(filesHolding(sandbox.data, wordOf(index))).not.toEqual([]);
    await chats[index]!.disposeSession();
    expect(filesHolding(sandbox.data, wordOf(index)), wordOf(index)).toEqual([]);
  }
});
