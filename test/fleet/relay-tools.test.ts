// Reading, searching and merging the sessions of another machine.
import { expect, test } from "vitest";
import { PAIR, readsAs, scriptedFleet } from "../support/fleet/scripted-fleet.ts";
import { checkout } from "../support/host/repository.ts";

test("an agent reads and searches another machine's sessions, within its own reach", async () => {
  const { a, b } = await scriptedFleet(PAIR);
  const elsewhere = b.sandbox.project();
  await b.join({ offers: [b.folder, elsewhere] });
  const chats = [];
  for (const [text, folder] of [
    ["one", b.folder],
    ["two", b.folder],
    ["other", elsewhere],
    ["private", b.sandbox.folder()],
  ]) {
    const [chat, turn] = await b.begin(`Zebra ${text}`, { folder });
    if (text === "one") b.repo.write("made.txt", "on b\n");
    turn.end(`Reply ${text}`);
    await chat.idle();
    if (text !== "private") await a.lists(chat);
    chats.push(chat);
  }
  (await a.begin("Zebra here"))[1].end();
  const [reader, turn] = await a.begin("Look around");

  const context = await turn.call("get_session_context", { session: chats[0].uri });
  expect(context.data.transcript).toMatchObject([{ user: "Zebra one", assistant: "Reply one" }]);
  expect((await turn.call("get_changes", { session: chats[0].uri, turn: 1, diff: true })).data.diff).toContain("+on b");
  const outside = turn.attempt("get_session_context", { session: chats[2].uri });
  await reader.deny();
  expect((await outside).ok).toBe(false);

  const titles: string[] = [];
  for (let cursor; titles.length === 0 || cursor;) {
    const { data } = await turn.call("search_sessions", { query: "zebra", limit: 1, cursor });
    titles.push(...data.hits.map(({ title, machine }) => `${title} on ${machine ?? "a"}`));
    cursor = data.nextCursor;
  }
  expect(titles.sort()).toEqual(["Zebra here on a", "Zebra one on b", "Zebra two on b"]);
  const search = (params = {}) => a.client.request("x-hostler/search", { query: "zebra", ...params });
  const found = async (params?: object) => (await search(params)).hits.map(({ title }) => title).sort();
  expect(await found()).toEqual(["Zebra here", "Zebra one", "Zebra other", "Zebra two"]);
  expect(await found({ project: a.folder })).toEqual(["Zebra here", "Zebra one", "Zebra two"]);

  const watched = await a.chat(chats[0].uri);
  a.link.cut();
  await readsAs(watched, false);
  expect(await search()).toMatchObject({ hits: [{ title: "Zebra here" }], unanswered: ["b"] });
  expect((await a.run(["search", "zebra"])).stderr).toContain("were not searched: b.");
  expect((await turn.attempt("get_changes", { session: chats[0].uri })).text).toContain("The machine b is unreachable");
});

test("a merge brings only the session's work, then only what is new, and a conflict changes nothing", async () => {
  const { a, b } = await scriptedFleet(PAIR);
  const [here, there] = [a.repo, b.repo];
  there.write("unpushed.txt", "not the session's\n");
  there.commitAll("A base that the other clone lacks");
  here.write("mine.txt", "uncommitted\n");
  const chat = await a.openOn(b, { isolation: "worktree" });
  const channel = `${chat.uri}/changeset/session`;
  const merge = () => a.client.request("invokeChangesetOperation", { channel, operationId: "merge" });
  async function work(text: string, edit: (place: ReturnType<typeof checkout>) => unknown) {
    await chat.start(text);
    const turn = await b.turn(text);
    await edit(checkout(b.sandbox, turn.context.cwd));
    turn.end();
    await chat.answered(text);
  }

  await work("First", async (place) => {
    place.write("made.txt", "one\n");
    place.commitAll("Make it");
    place.write("README.md", "# Edited\n");
    await expect(merge()).rejects.toThrow("A turn is running in that worktree");
  });
  expect(await a.run(["merge", chat.uri])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("into main"),
  });
  expect(here.git("ls-files").split("\n")).toEqual(["README.md", "made.txt"]);
  expect(here.git("status", "--porcelain")).toBe("?? mine.txt");
  expect(there.read("README.md")).toBe("# A project\n");
  expect((await merge()).message).toContain("Nothing to merge");

  here.write("README.md", "# Mine again\n");
  here.commitAll("Take back the title");
  here.git("gc", "--prune=now");
  await work("Second", (place) => place.write("second.txt", "two\n"));
  const [, turn] = await a.begin("Merge it");
  expect((await turn.call("merge_session", { session: chat.uri })).data.result).toMatch(/^Merged second.txt into main/);
  expect(here.read("README.md")).toBe("# Mine again\n");
  turn.end();

  here.write("made.txt", "mine\n");
  here.commitAll("Change it here");
  await work("Third", (place) => place.write("made.txt", "theirs\n"));
  const before = here.fingerprint();
  await expect(merge()).rejects.toThrow(/conflicts with main.*made\.txt/s);
  expect(here.fingerprint()).toEqual(before);

  await chat.disposeSession();
  await expect
    .poll(() => here.git("for-each-ref", "--format=%(objecttype)", "refs/hostler/checkpoints"))
    .not.toContain("commit");
});
