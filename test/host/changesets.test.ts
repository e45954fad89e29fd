import { randomUUID } from "node:crypto";
import { chmodSync, renameSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { FILE_KEY, MORE_KEY } from "../../src/client/index.ts";
import { MEGABYTE } from "../../src/protocol/sizes.ts";
import { numbered, repositoryHost } from "../support/host/repository.ts";
import { ROOT } from "../support/host/wire.ts";

describe("changesets", () => {
  test("a session and its chat advertise five, and each shows its own span", async () => {
    const host = await repositoryHost();
    host.repo.git("switch", "-c", "feature");
    host.repo.write("committed.txt", "c\n");
    host.repo.commitAll("On the branch");
    host.repo.write("mine.txt", "the person's\n");
    const work = await host.open();
    const first = await work.turn(({ write }) => write("a.txt", numbered(20, { 2: "two" })));
    const second = await work.turn(({ write }) => write("new.txt", "new\n"));
    const third = await work.turn(({ path }) => rmSync(path("b.txt")));

    const expected = {
      branch: ["a.txt", "b.txt", "committed.txt", "mine.txt", "new.txt"],
      uncommitted: ["a.txt", "b.txt", "mine.txt", "new.txt"],
      session: ["a.txt", "b.txt", "new.txt"],
      turn: ["new.txt"],
      "compare-turns": ["b.txt", "new.txt"],
    };
    for (const owner of [work.session, work.chat]) {
      const shown = {};
      for (const { changeKind, uriTemplate } of (await host.wire.state(owner)).changesets) {
        const uri = uriTemplate
          .replace("{turnId}", second)
          .replace("{originalTurnId}", first)
          .replace("{modifiedTurnId}", third);
        shown[changeKind] = (await host.follow(uri))().files.map(({ id }) => id.split("/").at(-1));
      }
      expect(shown).toEqual(expected);
    }
  });

  test("both sides of a file can be read, and summaries count the changes", async () => {
    const host = await repositoryHost();
    await host.wire.state(ROOT);
    const work = await host.open();
    const turn = await work.turn(({ write }) => write("b.txt", "one\ntwo\n"));
    host.repo.write("b.txt", "later\n");

    const [{ id, edit }] = (await host.follow(work.channel(`turn/${turn}`)))().files;
    const read = async ({ content }) => (await host.wire.result("resourceRead", { uri: content.uri })).data;
    expect([id, edit.diff, edit.after.content.sizeHint]).toEqual([host.repo.uri("b.txt"), { added: 2, removed: 1 }, 8]);
    expect([await read(edit.before), await read(edit.after)]).toEqual(["b\n", "one\ntwo\n"]);

    const changes = { additions: 2, deletions: 1, files: 1 };
    expect((await host.wire.result("listSessions")).items).toMatchObject([{ changes, chats: [{ changes }] }]);
    await host.wire.frame(({ params }) => params?.changes?.changes?.files === 1 && params.session === work.session);
  });

  test("edits between turns are not the session's, and a peer chat has its own share", async () => {
    const host = await repositoryHost();
    const work = await host.open();
    await work.turn(({ write }) => write("first.txt", "1\n"));
    host.repo.write("b.txt", "the person's\n");
    expect(await work.listed()).toEqual(["added first.txt"]);

    const peer = host.drive(`ahp-chat:/${randomUUID()}`);
    await host.wire.result("createChat", { channel: work.session, chat: peer.chat });
    await host.wire.state(peer.chat);
    await peer.turn(({ write }) => write("second.txt", "2\n"));

    expect(await peer.listed()).toEqual(["added second.txt"]);
    expect(await work.listed()).toEqual(["added first.txt", "added second.txt"]);
  });

  test("a fork shows the turns that it copied, and an unknown turn is an error", async () => {
    const host = await repositoryHost();
    const work = await host.open();
    const turnId = await work.turn(({ write }) => write("new.txt", "new\n"));
    const fork = host.drive(`ahp-chat:/${randomUUID()}`);
    const source = { kind: "fork", chat: work.chat, turnId };
    await host.wire.result("createChat", { channel: work.session, chat: fork.chat, source });

    expect(await fork.listed(`turn/${turnId}`)).toEqual(["added new.txt"]);
    expect((await host.follow(work.channel("turn/nope")))().error.message).toBe("The chat has no turn nope.");
    expect((await host.wire.call("subscribe", { channel: work.channel("other") })).error.code).toBe(-32001);
  });

  test("a subscriber sees a running turn's edits, and is cut off with the session", async () => {
    const host = await repositoryHost();
    const work = await host.open();
    const turn = await work.begin();
    const state = await host.follow(work.channel(`turn/${turn.turnId}`));
    expect(state().files).toEqual([]);
    host.repo.write("new.txt", "new\n");
    await expect.poll(() => state().files.length).toBe(1);

    await host.wire.result("disposeSession", { channel: work.session });
    expect((await host.wire.call("subscribe", { channel: work.channel() })).error.code).toBe(-32001);
  });

  test("odd names, renames, links, modes and binary files are told apart", async () => {
    const host = await repositoryHost({ "a.txt": numbered(20), "run.sh": "true\n" });
    const odd = ["-rf", ":(top)*", 'tab\tand\nline "é" 100% #?.txt'];
    const work = await host.open();
    await work.turn(({ write, path }) => {
      for (const name of odd) write(name, `${name}\n`);
      renameSync(path("a.txt"), path("moved.txt"));
      chmodSync(path("run.sh"), 0o755);
      symlinkSync("/nowhere", path("link"));
      writeFileSync(path("image.bin"), Buffer.from([0, 255, 1]));
    });

    const { files } = (await host.follow(work.channel()))();
    expect(files.map(({ _meta }) => _meta[FILE_KEY])).toEqual([
      { path: odd[0], status: "added" },
      { path: odd[1], status: "added" },
      { path: "image.bin", status: "added", kind: "binary" },
      { path: "link", status: "added", kind: "symlink" },
      { path: "moved.txt", status: "renamed", oldPath: "a.txt" },
      { path: "run.sh", status: "modified", oldMode: "100644", mode: "100755" },
      { path: odd[2], status: "added" },
    ]);
    expect(files.at(-1).edit.diff).toEqual({ added: 2, removed: 0 });
    const binary = await host.wire.result("resourceRead", { uri: files[2].edit.after.content.uri });
    expect(binary).toMatchObject({ encoding: "base64", data: "AP8B" });

    for (const { id } of files) {
      const { error } = await work.invoke("discard-changes", "session", { target: { kind: "resource", resource: id } });
      expect(error).toBeUndefined();
    }
    expect(host.repo.git("status", "--porcelain")).toBe("");
  });

  test("a tool's 20,000 files and 50 MB of output come in bounded frames, while other sessions answer", async () => {
    const host = await repositoryHost();
    const [work, other] = [await host.open(), await host.rig.open(host.wire)];
    const { emit, end } = await work.begin();
    const use = {
      id: "generate",
      name: "sh",
      title: "Generate",
      input: {},
      effect: { kind: "command", command: "make" },
    };
    emit({ type: "toolStarted", use });
    for (let index = 0; index < 20_000; index++) host.repo.write(`many/${index % 100}/${index}.txt`, `${index % 7}\n`);
    emit({ type: "toolEnded", id: use.id, ok: true, output: "x".repeat(50 * MEGABYTE) });
    end();
    await host.rig.exchange(host.wire, other.chat);

    const [{ toolCall }] = (await host.wire.state(work.chat)).turns[0].responseParts;
    expect(toolCall.content.at(-1)).toMatchObject({ type: "resource", sizeHint: 50 * MEGABYTE });
    const { files, operations } = (await host.follow(work.channel()))();
    expect(operations).toContainEqual(expect.objectContaining({ label: `${20_000 - files.length} more not shown` }));
    host.repo.write("many/0/0.txt", "Pages do not shift under a reader.\n");
    rmSync(host.repo.path("many/1"), { recursive: true });
    const ids = new Set(files.map(({ id }) => id));
    for (let cursor = files.at(-1)._meta[MORE_KEY]; cursor;) {
      const page = await host.wire.result("x-hostler/changes", { channel: work.channel(), cursor });
      for (const { id } of page.files) ids.add(id);
      cursor = page.nextCursor;
    }
    expect(ids.size).toBe(20_000);
    expect(Math.max(...host.wire.frames.map((frame) => JSON.stringify(frame).length))).toBeLessThan(MEGABYTE);
    const { error } = await host.wire.call("x-hostler/patch", { channel: work.channel(), cursor: "--output=x" });
    expect(error.message).toMatch(/cursor did not come from/);

    const { uri } = toolCall.content.at(-1);
    expect((await host.wire.call("resourceRead", { uri })).error.message).toContain("x-hostler/readRange");
    expect((await readInParts(host.wire, uri)).equals(Buffer.alloc(50 * MEGABYTE, "x"))).toBe(true);
  });

  test("a version and a file that are too large for one frame are read in parts", async () => {
    const host = await repositoryHost();
    const work = await host.open();
    const huge = Array.from({ length: 3_000_000 }, (_, line) => line).join("\n");
    await work.turn(({ write }) => write("a.txt", huge));
    const [{ edit }] = (await host.follow(work.channel()))().files;
    for (const uri of [edit.after.uri, edit.after.content.uri]) {
      expect((await readInParts(host.wire, uri)).toString() === huge).toBe(true);
      const pastTheEnd = { uri, offset: Number.MAX_SAFE_INTEGER };
      expect(await host.wire.result("x-hostler/readRange", pastTheEnd)).toEqual({ data: "" });
    }
  });
});

async function readInParts(wire, uri: string): Promise<Buffer> {
  const parts: Buffer[] = [];
  for (let offset = 0; offset !== undefined;) {
    const { data, nextOffset } = await wire.result("x-hostler/readRange", { uri, offset });
    expect(data.length).toBeLessThanOrEqual(4 * 1024 * 1024);
    parts.push(Buffer.from(data, "base64"));
    offset = nextOffset;
  }
  return Buffer.concat(parts);
}

describe("review marks", () => {
  test("last through a restart, and clear when their file changes again", async () => {
    const host = await repositoryHost();
    const work = await host.open();
    await work.turn(({ write }) => (write("a.txt", "first\n"), write("b.txt", "first\n")));
    const files = ["a.txt", "b.txt"].map(host.repo.uri);
    const mark = { type: "changeset/filesReviewChanged", files, reviewed: true };
    const marked = (state) => state.files.map(({ reviewed }) => reviewed ?? false);
    expect((await host.wire.dispatch(work.channel(), mark)).rejectionReason).toMatch(/Subscribe/);

    const ofSession = await host.follow(`${work.session}/changeset/session`);
    await host.follow(work.channel());
    expect((await host.wire.dispatch(work.channel(), { type: "changeset/cleared" })).rejectionReason).toBeTruthy();
    await host.wire.dispatch(work.channel(), mark);
    expect(marked(ofSession())).toEqual([true, true]);

    await host.restart();
    await host.wire.state(work.chat);
    const state = await host.follow(work.channel());
    expect(marked(state())).toEqual([true, true]);
    await work.turn(({ write }) => write("b.txt", "second\n"));
    await expect.poll(() => marked(state())).toEqual([true, false]);
    await host.wire.dispatch(work.channel(), { ...mark, reviewed: false });
    expect(marked((await host.follow(work.channel()))())).toEqual([false, false]);
  });
});
