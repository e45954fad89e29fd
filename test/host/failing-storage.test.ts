// A real host whose data folder fills up, goes away or is damaged.
import { spawnSync } from "node:child_process";
import { closeSync, openSync, rmSync, truncateSync, writeFileSync, writeSync } from "node:fs";
import { expect, test } from "vitest";
import { chatUri, Meta, newId, replyText, turnError, userMessage } from "../../src/client/index.ts";
import { builtCli } from "../support/host/command.ts";
import { hostForTest, type TestHost } from "../support/host/index.ts";
import { databaseIn, digestOf, hostWithJobs, limit, withDatabase } from "../support/host/machine.ts";
import { McpCaller } from "../support/host/mcp.ts";
import { FILES, worktreesIn } from "../support/host/worktrees.ts";

const PAGE_BYTES = 4096;

const serveAgain = (host: TestHost) => host.run(["serve", "--port", "0"]);

function overwrite(file: string, position: number, bytes: number): void {
  const descriptor = openSync(file, "r+");
  writeSync(descriptor, Buffer.alloc(bytes, 0xee), 0, bytes, position);
  closeSync(descriptor);
}

function firstPageOf(file: string, table: string): number {
  const sql = "SELECT rootpage FROM sqlite_schema WHERE name = ?";
  return (withDatabase(file, (database) => database.prepare(sql).get(table)).rootpage - 1) * PAGE_BYTES;
}

function damageRecord(host: TestHost, update: string, ...values: string[]): void {
  withDatabase(databaseIn(host.sandbox), (database) => {
    // Damage sets off no trigger.
    const triggers = database.prepare("SELECT name, sql FROM sqlite_schema WHERE type = 'trigger'").all();
    for (const { name } of triggers) database.exec(`DROP TRIGGER ${name}`);
    database.prepare(update).run(...values);
    for (const { sql } of triggers) database.exec(sql);
  });
}

test("while nothing can be written, the host says so and acknowledges nothing; then it goes on", async () => {
  const { host, agent, open, problem } = await hostWithJobs();
  const [busy, idle] = [await open(), await open()];
  const turnId = await busy.start("job endless first");
  await busy.queue("job stream queued");
  await busy.feed.until(({ activeTurn }) => replyText(activeTurn!).includes("first.5 "));

  const clear = limit(host, "fsize", 1);

  const cause = /Cannot write to the data folder .*Check its permissions, its quota and its disk/;
  expect(await busy.feed.until(({ activity }) => activity)).toMatch(cause);
  await expect(idle.start("job stream refused")).rejects.toThrow(cause);
  await expect(open()).rejects.toThrow(cause);
  expect(await problem()).toMatchObject({ kind: "unwritable" });
  expect((await host.run(["status"])).stdout).toMatch(cause);
  expect((await host.chat(busy.uri)).state.activity).toMatch(cause);
  await expect.poll(agent.pids).toEqual([]);
  const shown = replyText(busy.state.activeTurn!);

  clear();

  const cutOff = await busy.ended(turnId);
  expect(turnError(cutOff)).toMatchObject({ errorType: "interrupted", message: expect.stringMatching(cause) });
  expect(replyText(cutOff)).toBe(shown);
  expect(shown).toBe(
    shown
      .split(" ")
      .slice(1)
      .map((_, index) => `first.${index} `)
      .join(""),
  );
  expect((await busy.answered("queued")).state).toBe("complete");
  expect((await idle.send("job stream later")).state).toBe("complete");
  expect([await problem(), busy.state.activity]).toEqual([undefined, undefined]);
  expect(agent.notes()).toEqual(["given first", "given queued", "given later"]);
  await host.kill();
  await host.restart();
  expect((await host.chat(busy.uri)).state.turns).toEqual(busy.state.turns);
});

test("a host that cannot write does not start, and the next finds all that was stored", async () => {
  const host = await hostForTest();
  const chat = await host.openChat({ folder: host.sandbox.folder() });
  await chat.start("confirm");
  await chat.confirmation();
  await host.kill();

  const command = ["--fsize=1", process.execPath, builtCli(), "serve", "--port", "0"];
  const { status, stderr } = spawnSync("prlimit", command, { env: host.env, encoding: "utf8", timeout: 60_000 });

  expect([status, stderr]).toEqual([1, expect.stringMatching(/^hostler: Cannot \w.* the data folder .*\n$/)]);
  await host.restart();
  expect(replyText((await host.chat(chat.uri)).state.turns[0]!)).toBe(replyText(chat.state.activeTurn!));
});

test("a message is refused once the database has been deleted under the host", async () => {
  const host = await hostForTest();
  const chat = await host.openChat({ folder: host.sandbox.folder() });

  rmSync(host.sandbox.data, { recursive: true });

  await expect(chat.start("Hello")).rejects.toThrow(/hostler.db has been removed or replaced/);
  expect((await host.client.request("x-hostler/status")).problem).toMatchObject({ kind: "missing" });
});

test.each([
  ["has lost its header", (file: string) => overwrite(file, 0, 100)],
  ["has lost its page size", (file: string) => overwrite(file, 16, 2)],
  ["has been emptied", (file: string) => truncateSync(file)],
  ["is some other file", (file: string) => writeFileSync(file, "notes\n")],
])("a database that %s is refused, and neither it nor its log changes", async (_, damage) => {
  const host = await hostForTest();
  await host.openChat({ folder: host.sandbox.folder() });
  await host.kill();
  const files = [databaseIn(host.sandbox), `${databaseIn(host.sandbox)}-wal`];
  damage(files[0]!);
  const before = files.map(digestOf);

  const { code, stderr } = await serveAgain(host);

  expect([code, stderr]).toEqual([1, expect.stringMatching(/hostler.db is damaged .*Restore it from a backup/)]);
  expect(files.map(digestOf)).toEqual(before);
});

test("damage that is found while the host runs ends all writing to the database", async () => {
  const host = await hostForTest();
  const chat = await host.openChat({ folder: host.sandbox.folder() });
  await chat.send("Hello");
  await host.stop();
  const file = databaseIn(host.sandbox);
  overwrite(file, firstPageOf(file, "parts"), PAGE_BYTES);
  await host.restart();
  const other = await host.openChat({ folder: host.sandbox.folder() });
  const before = digestOf(file);

  await expect(host.chat(chat.uri)).rejects.toThrow(/hostler.db is damaged/);
  await expect(other.start("Hello")).rejects.toThrow(/hostler.db is damaged/);
  expect(await host.sessions()).toHaveLength(1);
  await host.stop();

  expect(digestOf(file)).toBe(before);
});

test("damage that is found at the start is not written over with a killed host's log", async () => {
  const host = await hostForTest();
  await host.stop();
  const file = databaseIn(host.sandbox);
  const page = firstPageOf(file, "running_turns");
  await host.restart();
  await host.openChat({ folder: host.sandbox.folder() });
  await host.kill();
  overwrite(file, page, PAGE_BYTES);
  const before = digestOf(file);

  expect((await serveAgain(host)).stderr).toMatch(/hostler.db is damaged/);

  expect(digestOf(file)).toBe(before);
});

test.each([
  ["sessions", "record", "id = (SELECT session_id FROM chats WHERE instr(?, id))"],
  ["chats", "record", "instr(?, id)"],
  ["journal", "action", "instr(?, chat_id)"],
])("a damaged record in %s fails its own session and no other, and it can be deleted", async (table, column, where) => {
  const host = await hostForTest();
  const folder = host.sandbox.folder();
  const [damaged, healthy] = [await host.openChat({ folder }), await host.openChat({ folder })];
  await Promise.all([damaged, healthy].map((chat) => chat.start("confirm").then(() => chat.confirmation())));
  await host.kill();
  damageRecord(host, `UPDATE ${table} SET ${column} = '{"cut' WHERE ${where}`, damaged.uri);

  await host.restart();

  await expect(host.chat(damaged.uri)).rejects.toThrow(/A stored record of this session is damaged/);
  const chat = await host.chat(healthy.uri);
  expect(turnError(chat.state.turns[0]!)?.errorType).toBe("interrupted");
  expect((await chat.send("Hello")).state).toBe("complete");
  expect((await host.sessions()).map(({ resource }) => resource)).toContain(chat.session.uri);
  const { problem, runningTurns } = await host.client.request("x-hostler/status");
  expect([problem, runningTurns]).toEqual([undefined, 0]);
  expect((await host.client.request("x-hostler/usage", { by: ["tree"] })).rows).not.toEqual([]);

  const id = damaged.session.uri.split("/").at(-1)!.slice(0, 8);
  expect(await host.run(["rm", id])).toMatchObject({ code: 0, stdout: `Deleted session ${id}.\n` });
  const left = withDatabase(databaseIn(host.sandbox), (database) =>
    ["sessions", "chats", "journal"].map((name) => database.prepare(`SELECT count(*) AS n FROM ${name}`).get().n),
  );
  expect(left).toEqual([1, 1, 0]);
});

test("the worktrees of damaged sessions go with the last of them, and their work is saved", async () => {
  const { host, open } = await hostWithJobs();
  const folder = host.sandbox.project(FILES);
  const chats = [];
  for (const name of ["first", "second"]) {
    const chat = await open("jobs", folder);
    const config = { isolation: "worktree" };
    await host.client.dispatch(chat.session.uri, { type: "session/configChanged", config });
    await chat.send(`job edit ${name}`);
    chats.push(chat);
  }
  await host.stop();
  damageRecord(host, `UPDATE sessions SET record = '{"cut'`);
  await host.restart();
  const [first, second] = chats.map(({ session }) => ({ channel: session.uri }));

  await host.client.request("disposeSession", first);
  expect(worktreesIn(host.sandbox)).toHaveLength(2);
  const { _meta } = await host.client.request("disposeSession", second);

  expect(worktreesIn(host.sandbox)).toEqual([]);
  expect(new Set(_meta[Meta.savedWork].match(/refs\/hostler\/saved\/[\w-]+/g)).size).toBe(2);
});

/** Returns the function that lists the writes since it was last called, each with whether its commit was synced. */
function watchSyncs(host: TestHost): () => string[] {
  const events = {
    turn: "INSERT ON turns",
    message: "INSERT ON inbox",
    stream: "INSERT ON journal WHEN NEW.action ->> 'type' = 'chat/delta'",
    answer: "INSERT ON journal WHEN NEW.action ->> 'type' IN ('chat/toolCallConfirmed', 'chat/inputCompleted')",
    deletion: "DELETE ON sessions",
    "all before": "INSERT ON facts WHEN NEW.key = 'synced'",
  };
  const note = ([name, event]: string[]) => `CREATE TRIGGER "on ${name}" AFTER ${event}
    BEGIN INSERT INTO levels SELECT '${name}', synchronous FROM pragma_synchronous; END;`;
  withDatabase(databaseIn(host.sandbox), (database) =>
    database.exec(`CREATE TABLE levels (name, level); ${Object.entries(events).map(note).join("")}`),
  );
  return () =>
    withDatabase(databaseIn(host.sandbox), (database) => {
      const uses = database
        .prepare("SELECT name || iif(level = 2, ' synced', ' not') AS use FROM levels GROUP BY 1 ORDER BY min(rowid)")
        .all();
      database.exec("DELETE FROM levels");
      return uses.map(({ use }) => use);
    });
}

test("a person's acts and the start of a message that waited are synced, once each, and streaming is not", async () => {
  const { host, open } = await hostWithJobs();
  const syncs = watchSyncs(host);
  const folder = host.sandbox.folder();
  const chat = await open("jobs", folder);

  await chat.send("job stream started");
  await chat.queue("job stream queued");
  await chat.answered("queued");

  expect(syncs()).toEqual(["turn synced", "stream not", "message synced"]);

  const asking = await host.openChat({ folder });
  await asking.start("confirm");
  await asking.confirmation();
  await asking.queue("Hello, after a wait");
  syncs();
  await asking.approve();
  await asking.answered("after a wait");
  expect(syncs().filter((use) => use !== "stream not")).toEqual(["answer synced", "turn not", "all before synced"]);

  await asking.disposeSession();
  expect(syncs()).toEqual(["deletion synced"]);

  const peer = { channel: chat.session.uri, chat: chatUri(newId()), initialMessage: userMessage("job stream first") };
  await host.client.request("createChat", peer);
  expect(syncs()).toContain("message synced");

  const caller = await McpCaller.http({ cwd: folder, env: host.sandbox.env }, ["-p", "full", "--allow-delegation"]);
  await caller.call("send_message", { session: chat.uri, message: "job stream outside", notify: false });
  expect(syncs()).toContain("message synced");
});
