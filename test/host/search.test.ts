import { readdirSync, readFileSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { expect, test } from "vitest";
import { Database } from "../../src/store/database.ts";
import { TurnTable } from "../../src/store/turns.ts";
import { exchange, jsonOf, type ScriptedHost } from "../support/host/history.ts";
import { scriptedHost } from "../support/host/scripted-host.ts";

const search = (host: ScriptedHost, query: string, more = {}) =>
  host.client.request("x-hostler/search", { query, ...more });

async function chatsWith(host: ScriptedHost, query: string, more = {}): Promise<string[]> {
  return (await search(host, query, more)).hits.map(({ chat }) => chat);
}

test("the command finds a turn that has just ended, best first, and filters by project, agent and date", async () => {
  const host = await scriptedHost();
  const elsewhere = host.sandbox.folder("Other-Project");
  const [about, aside] = [await host.openChat(), await host.openChat({ agent: "beta", folder: elsewhere })];
  await exchange(host, about, "Hello");
  const turnId = await exchange(host, about, "Why is foo-bar slow?", "Because foo-bar 连接数据库 \x1b[2J twice.");
  await exchange(host, aside, "List the packages", `${"left-pad ".repeat(99)}and foo-bar.`);

  const [best, other] = await jsonOf(host, "search", "foo-bar");
  expect(best).toMatchObject({ chat: about.uri, title: "Hello", agent: "alpha", turn: { id: turnId, number: 2 } });
  expect(best.snippets[0]).toEqual({
    field: "message",
    text: "Why is foo-bar slow?",
    matches: [{ start: 7, end: 14 }],
  });
  expect(other.snippets).toMatchObject([{ field: "reply", text: expect.stringMatching(/^….* and foo-bar\.$/) }]);

  const { stdout } = await host.run(["search", "数据", "--since", "today", "--agent", "ALPHA"]);
  expect(stdout).toMatch(/Hello {2}\(turn 2, alpha, .*\n {2}reply: Because foo-bar 连接数据库/);
  expect(stdout).not.toContain("\x1b");
  expect(await jsonOf(host, "search", "foo-bar", "--project", `./${basename(elsewhere)}`)).toEqual([other]);
  expect(await host.run(["search", "foo", "--until", "2001-01-01"])).toMatchObject({ code: 0, stdout: "" });

  expect(await chatsWith(host, "foo", { project: basename(elsewhere).toUpperCase() })).toEqual([aside.uri]);
  expect(await chatsWith(host, "foo", { agent: "beta" })).toEqual([aside.uri]);
  expect(await chatsWith(host, "foo", { since: other.time })).toEqual([aside.uri]);
  expect(await chatsWith(host, "foo", { until: other.time })).toEqual([about.uri]);
  await expect(search(host, "foo", { cursor: "after-1-a" })).rejects.toThrow("did not come from a search");
});

test("a word finds a long one that it starts, however many shorter ones there are", async () => {
  const host = await scriptedHost();
  const [many, long] = [await host.openChat(), await host.openChat()];
  await exchange(host, many, "Hello", Array.from({ length: 40 }, (_, index) => `on.handle${index}`).join(" "));
  await exchange(host, long, "Hello", "See on.handleSubmit");

  for (const query of ["handle", "on.handle", "hello handle"]) {
    expect((await chatsWith(host, query)).toSorted(), query).toEqual([many.uri, long.uri].toSorted());
  }
  expect(await chatsWith(host, "see handle")).toEqual([long.uri]);
});

test("the index follows titles, tool calls, resumed turns, forks and cuts", async () => {
  const host = await scriptedHost();
  const empty = await host.openChat();
  const rename = (title: string) => host.client.dispatch(empty.session.uri, { type: "session/titleChanged", title });
  await rename("Walrus");
  expect((await search(host, "walrus")).hits).toMatchObject([{ snippets: [{ field: "title" }] }]);
  await rename("Otter");
  expect([await chatsWith(host, "walrus"), await chatsWith(host, "otter")]).toEqual([[], [empty.uri]]);

  const [chat, first] = await host.begin("Begin");
  await first.call("list_sessions", { workspace: "/srv/heron" });
  first.fail("The badger is down");
  const { id: turnId } = await chat.answered("Begin");
  expect((await search(host, "srv/heron badger")).hits[0].snippets).toMatchObject([
    { field: "reply" },
    { field: "tool" },
  ]);
  await chat.dispatch({ type: "chat/turnResume", turnId });
  (await host.turn("")).end("A lynx");
  await chat.idle();
  expect(await chatsWith(host, "lynx")).toEqual([chat.uri]);

  const last = await exchange(host, chat, "And a marmot");
  const fork = await chat.createPeer({ kind: "fork", chat: chat.uri, turnId: last });
  expect((await chatsWith(host, "marmot")).sort()).toEqual([chat.uri, fork.uri].sort());
  await chat.dispatch({ type: "chat/truncated", turnId });
  expect(await chatsWith(host, "marmot")).toEqual([fork.uri]);
  await host.client.request("disposeChat", { channel: fork.uri });
  expect([await chatsWith(host, "marmot"), await chatsWith(host, "lynx")]).toEqual([[], [chat.uri]]);
});

test("a deleted session's words are in no file of the data folder", async () => {
  const host = await scriptedHost();
  const [kept, deleted] = [await host.openChat(), await host.openChat()];
  await exchange(host, kept, "Keep xylophone");
  for (const turn of [1, 2, 3]) {
    await exchange(host, deleted, `Quixotic secret ${turn}`, "Zygomorphic xylophone");
    expect(await chatsWith(host, "zygomorphic")).toHaveLength(turn);
  }
  const filesWith = (words: RegExp) =>
    readdirSync(host.sandbox.data)
      .map((name) => join(host.sandbox.data, name))
      .filter((file) => statSync(file).isFile() && words.test(readFileSync(file, "latin1")));
  expect(filesWith(/uixotic|ygomorphic/)).not.toEqual([]);

  await deleted.disposeSession();

  expect(filesWith(/uixotic|ygomorphic/)).toEqual([]);
  expect(await chatsWith(host, "xylophone")).toEqual([kept.uri]);
});

test("a damaged turn keeps no other from being found", async () => {
  const host = await scriptedHost();
  const [damaged, sound] = [await host.openChat(), await host.openChat()];
  await exchange(host, damaged, "First", "An avocet, lost");
  await exchange(host, sound, "Second", "An avocet");
  const database = new Database(join(host.sandbox.data, "hostler.db"));
  database.run("UPDATE parts SET part = '{' WHERE part LIKE '%lost%'");
  database.close();

  expect(await search(host, "avocet")).toEqual({ hits: [expect.objectContaining({ chat: sound.uri })] });
});

test("turns written straight to the store are found, each once over all pages, while more turns end", async () => {
  const host = await scriptedHost();
  const [chat, busy] = [await host.openChat(), await host.openChat()];
  const database = new Database(join(host.sandbox.data, "hostler.db"));
  const [turns, id] = [new TurnTable(database), chat.uri.split("/").at(-1)];
  database.transaction(() => {
    for (let ordinal = 0; ordinal < 450; ordinal++) {
      const message = { text: `common ${"word ".repeat(ordinal % 7)}` };
      const turn = { id: `t${ordinal}`, startedAt: "2020-01-01T00:00:00Z", message, responseParts: [] };
      turns.open(id, { ordinal, cause: { task: "none" } }, turn);
      turns.finish(id, ordinal, { ...turn, state: "complete" });
    }
  });
  database.close();
  expect(await jsonOf(host, "search", "common", "--limit", "1000")).toHaveLength(450);

  const seen: string[] = [];
  let cursor: string | undefined;
  do {
    const page = await search(host, "common", { cursor, limit: 70 });
    seen.push(...page.hits.map(({ turn }) => turn.id));
    cursor = page.nextCursor;
    await exchange(host, busy, `common ${seen.length}`);
  } while (cursor);

  expect([seen.length, new Set(seen).size]).toEqual([450, 450]);
});

test("an agent finds its own tree in another project, and its result stays under 10 KB", async () => {
  const host = await scriptedHost();
  const long = `${"字".repeat(300)} pelican ${"字".repeat(300)}`;
  const neighbour = await host.openChat();
  for (let turn = 0; turn < 12; turn++) await exchange(host, neighbour, `${turn} ${long}`, long);
  const [parent, turn] = await host.begin("Coordinate");
  const creating = host.spawn(turn, "Study the ibis", { workspace: host.sandbox.folder(), notify: false });
  await parent.approve();
  const child = await creating;
  child.end("It wades.");
  await (await host.chat(child.link)).idle();

  expect((await turn.call("search_sessions", { query: "wades" })).data.hits).toMatchObject([{ openLink: child.link }]);

  const numbers: number[] = [];
  let cursor: string | undefined;
  do {
    const { text, data } = await turn.call("search_sessions", { query: "pelican", limit: 30, cursor });
    expect(Buffer.byteLength(text)).toBeLessThan(10_000);
    numbers.push(...data.hits.map((hit) => hit.turn));
    cursor = data.nextCursor;
  } while (cursor);
  expect([numbers.length, new Set(numbers).size]).toEqual([12, 12]);
});
