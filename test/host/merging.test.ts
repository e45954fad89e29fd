import { randomUUID } from "node:crypto";
import { chmodSync, existsSync, readlinkSync, renameSync, rmSync, symlinkSync, truncateSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { Command } from "../support/host/index.ts";
import { checkout, numbered, repositoryHost } from "../support/host/repository.ts";
import { inTerminal } from "../support/host/terminal.ts";

const editLines = (edits: Record<number, string>) => (place) => place.write("a.txt", numbered(20, edits));

/** A child that has started from the folder's uncommitted edits, and has ended its first turn. */
async function childIn(host, folder?: string) {
  const parent = await host.open({ permissionLevel: "full" }, folder);
  const turn = await parent.begin();
  const { text } = await turn.callTool({ name: "create_session", input: { prompt: "Edit it", notify: false } });
  const target = /agent-host-session:[\w/-]+/.exec(text)[0];
  const child = host.drive((await host.wire.result("x-hostler/resolveTarget", { target })).chat);
  const first = await host.rig.nextTurn();
  const { activeTurn } = await host.wire.state(child.chat);
  first.end();
  await host.wire.action(({ type, turnId }) => type === "chat/turnComplete" && turnId === activeTurn.id);
  return child;
}

describe("a merge", () => {
  test("commits the work; again it does nothing, and after more work it brings only that", async () => {
    const host = await repositoryHost();
    const { repo } = host;
    const child = await host.worker(({ write, path }) => {
      write('odd\n"name" é', "new\n");
      renameSync(path("b.txt"), path("c.txt"));
      chmodSync(path("a.txt"), 0o755);
      symlinkSync("a.txt", path("link"));
    });
    const inWorktree = child.place.fingerprint().status;

    expect((await child.merge()).result.message).toMatch(/^Merged .* into main as \w{8}\.$/);
    expect(repo.git("status", "--porcelain")).toBe("");
    expect(repo.git("ls-tree", "HEAD", "a.txt")).toMatch(/^100755/);
    expect([readlinkSync(repo.path("link")), existsSync(repo.path("b.txt"))]).toEqual(["a.txt", false]);
    expect(child.place.fingerprint().status).toBe(inWorktree);
    expect((await child.merge()).result.message).toMatch(/^Nothing to merge/);

    repo.write('odd\n"name" é', "the person's follow-up\n");
    repo.commitAll("Follow up");
    repo.git("gc", "--prune=now");
    await child.turn(({ write }) => write("c.txt", "more\n"));
    await child.invoke("merge", "branch", { _meta: { "hostler.commitMessage": "More" } });
    expect(repo.git("show", "--name-only", "--format=%s")).toBe("More\n\nc.txt");
    expect(repo.read('odd\n"name" é')).toBe("the person's follow-up\n");
  });

  test("keeps the child's own commits, and can be made again once undone", async () => {
    const host = await repositoryHost();
    const { repo } = host;
    const child = await host.worker(({ write, commitAll }) => {
      write("one.txt", "1\n");
      commitAll("The child's");
      write("two.txt", "2\n");
    });
    editLines({ 1: "one" })(repo);
    repo.commitAll("The person's");

    await child.merge();
    expect(repo.git("branch", "--no-merged")).toBe("");
    expect(repo.git("ls-files")).toBe("a.txt\nb.txt\none.txt\ntwo.txt");

    repo.git("reset", "--hard", "HEAD^");
    await child.merge();
    expect(repo.git("ls-files")).toBe("a.txt\nb.txt\none.txt\ntwo.txt");
  });

  test("goes into the dirty checkout that the child started from, and leaves those edits uncommitted", async () => {
    const host = await repositoryHost();
    const { repo } = host;
    editLines({ 1: "staged" })(repo);
    repo.git("add", "a.txt");
    editLines({ 1: "staged", 7: "unstaged" })(repo);
    repo.write("draft.txt", "draft\n");
    repo.write("huge.bin", "");
    truncateSync(repo.path("huge.bin"), 9 * 1024 * 1024);
    const child = await childIn(host);
    await child.turn(editLines({ 1: "staged", 7: "unstaged", 20: "child" }));
    expect(await child.listed()).toEqual(["modified a.txt"]);
    editLines({ 1: "staged", 7: "edited since" })(repo);

    expect((await child.merge()).error).toBeUndefined();
    expect(repo.read("a.txt")).toBe(numbered(20, { 1: "staged", 7: "edited since", 20: "child" }));
    expect(`${repo.git("show", ":a.txt")}\n`).toBe(numbered(20, { 1: "staged", 20: "child" }));
    expect(`${repo.git("show", "HEAD:a.txt")}\n`).toBe(numbered(20, { 20: "child" }));
    expect(repo.git("status", "--porcelain")).toBe("MM a.txt\n?? draft.txt\n?? huge.bin");

    await child.turn(({ write }) => write("draft.txt", "draft\nfinished\n"));
    const head = repo.git("rev-parse", "HEAD");
    expect((await child.merge()).result.message).toMatch(/without a commit: it builds on uncommitted edits/);
    expect([repo.read("draft.txt"), repo.git("rev-parse", "HEAD")]).toEqual(["draft\nfinished\n", head]);
    expect((await child.merge()).result.message).toMatch(/^Nothing to merge/);
  });

  test("does not wipe the person's uncommitted edits because the child has cleaned up its copy of them", async () => {
    const host = await repositoryHost();
    const { repo } = host;
    editLines({ 1: "the person's" })(repo);
    repo.write("draft.txt", "a week of work\n");
    const child = await childIn(host);
    await child.turn(({ git, write }) => (git("reset", "--hard"), git("clean", "-f"), write("new.txt", "new\n")));
    const before = repo.fingerprint();

    expect((await child.merge()).error).toMatchObject({ code: -32011, data: { files: ["a.txt", "draft.txt"] } });
    expect(repo.fingerprint()).toEqual(before);
  });

  test("keeps a ref of the uncommitted edits only if it changes their files, and then names it", async () => {
    const host = await repositoryHost();
    const { repo } = host;
    repo.write("draft.txt", "draft\n");
    const child = await childIn(host);
    await child.turn(({ write }) => write("new.txt", "new\n"));
    await child.merge();
    expect(repo.git("for-each-ref", "refs/hostler/overwritten")).toBe("");

    await child.turn(({ path }) => renameSync(path("draft.txt"), path("final.txt")));
    const [ref] = /refs\/\S+\w/.exec((await child.merge()).result.message);
    expect([repo.git("show", `${ref}:draft.txt`), repo.read("final.txt")]).toEqual(["draft", "draft\n"]);
  });

  test("that was left uncommitted can be made again once undone", async () => {
    const host = await repositoryHost();
    const { repo } = host;
    repo.write("draft.txt", "draft\n");
    const child = await childIn(host);
    await child.turn(({ write }) => write("draft.txt", "finished\n"));
    await child.merge();
    repo.write("draft.txt", "draft\n");

    await child.merge();
    expect(repo.read("draft.txt")).toBe("finished\n");
  });

  test("leaves no commit of the host's own in any log, and the next goes on from it after a gc", async () => {
    const host = await repositoryHost();
    const child = await host.worker(({ write }) => write("new.txt", "1\n"));
    await child.merge();
    host.repo.git("gc", "--prune=now");
    await child.turn(({ write }) => write("new.txt", "2\n"));
    await child.merge();

    expect(host.repo.read("new.txt")).toBe("2\n");
    expect(host.repo.git("rev-list", "--all", "--not", "main")).toBe("");
  });

  test("is not undone by the next one if the worktree has been removed by hand", async () => {
    const host = await repositoryHost();
    const child = await host.worker(({ write }) => write("first.txt", "1\n"));
    await child.merge();
    rmSync(child.place.folder, { recursive: true });
    await child.turn(({ write }) => write("second.txt", "2\n"));

    await child.merge();
    expect(host.repo.git("ls-files")).toBe("a.txt\nb.txt\nfirst.txt\nsecond.txt");
  });

  test("names the submodules and nested repositories whose files it leaves behind", async () => {
    const host = await repositoryHost();
    const { repo } = host;
    for (const name of ["committed", "edited", "untouched"]) {
      repo.git("-c", "protocol.file.allow=always", "submodule", "add", host.rig.sandbox.project({ x: "x" }), name);
    }
    repo.commitAll("Add submodules");
    const child = await host.worker(({ write, git }) => {
      git("-C", "committed", "commit", "--allow-empty", "-m", "Work");
      write("edited/x", "work\n");
      git("init", "nested");
      write("nested/notes.txt", "notes\n");
    });

    expect((await child.merge()).result.message).toMatch(/Left out, as repositories.*: committed, edited, nested\.$/);
  });

  test("says where a child's work goes, or how to take it, once its parent's worktree is deleted", async () => {
    const host = await repositoryHost();
    const orphanOf = async (work) => {
      const parent = await host.worker(work);
      const child = await host.worker(({ write }) => write("new.txt", "new\n"), {}, parent.place.folder);
      const report = (await host.wire.result("disposeSession", { channel: parent.session }))._meta;
      expect(report["hostler.savedWork"]).toContain("removed");
      return child.merge();
    };

    expect((await orphanOf(editLines({ 1: "one" }))).result.message).toMatch(/into hostler\/.* checked out nowhere/);
    expect((await orphanOf(() => {})).error.message).toMatch(/no longer exists.*git apply/);
  });

  test("that conflicts changes nothing, and works once the child has merged the base", async () => {
    const host = await repositoryHost();
    const { repo } = host;
    const child = await host.worker((place) => (editLines({ 5: "child" })(place), place.write("fine.txt", "fine\n")));
    editLines({ 5: "person" })(repo);
    let before = repo.fingerprint();
    const { error } = await child.merge();
    expect(error).toMatchObject({ code: -32011, data: { files: ["a.txt"] } });
    expect(error.message).toMatch(/uncommitted work in .*: a\.txt\. Nothing was changed/);
    expect(repo.fingerprint()).toEqual(before);

    repo.commitAll("The person's");
    before = repo.fingerprint();
    expect((await child.merge()).error.message).toMatch(/conflicts with main: a\.txt/);
    expect(repo.fingerprint()).toEqual(before);

    child.place.commitAll("The child's");
    expect(() => child.place.git("merge", "main")).toThrow();
    expect((await child.merge()).error.message).toMatch(/A merge is under way/);
    editLines({ 5: "both" })(child.place);
    child.place.commitAll("Settled");
    await child.merge();
    expect(repo.git("log", "-1", "--format=%s")).toBe("Settled");
    expect([repo.read("a.txt"), repo.git("status", "--porcelain")]).toEqual([numbered(20, { 5: "both" }), ""]);
  });

  test("overwrites neither an untracked file nor an ignored one, and leaves a huge one behind", async () => {
    const host = await repositoryHost();
    const { repo } = host;
    const child = await host.worker(({ write, path }) => {
      write("notes.txt", "the child's\n");
      write("huge.bin", "");
      truncateSync(path("huge.bin"), 9 * 1024 * 1024);
    });
    repo.write("notes.txt", "the person's\n");
    expect((await child.merge()).error.data.files).toEqual(["notes.txt"]);
    repo.write(".gitignore", "notes.txt\n");
    expect((await child.merge()).error.message).toMatch(/files that git ignores: notes\.txt/);
    expect(repo.read("notes.txt")).toBe("the person's\n");

    rmSync(repo.path("notes.txt"));
    expect((await child.merge()).result.message).toMatch(/^Merged notes\.txt .* Left out.*huge\.bin/);
    expect(repo.git("ls-files")).toBe("a.txt\nb.txt\nnotes.txt");
  });

  test("waits its turn behind others into the same checkout", async () => {
    const host = await repositoryHost();
    const children = [];
    for (const line of [1, 10, 20]) children.push(await host.worker(editLines({ [line]: "edited" })));

    const answers = await Promise.all(children.map((child) => child.merge()));
    expect(answers.map(({ error }) => error)).toEqual([undefined, undefined, undefined]);
    expect(host.repo.read("a.txt")).toBe(numbered(20, { 1: "edited", 10: "edited", 20: "edited" }));
    expect(host.repo.git("status", "--porcelain")).toBe("");
  });

  test("finds its base: a branch that is not checked out, a detached HEAD, or one with no commit", async () => {
    const host = await repositoryHost();
    const { repo } = host;
    const addFile = ({ write }) => write("new.txt", "new\n");
    repo.git("branch", "release");
    await (await host.worker(addFile, { branch: "release" })).merge();
    expect([repo.git("show", "release:new.txt"), existsSync(repo.path("new.txt"))]).toEqual(["new", false]);

    repo.git("switch", "--detach");
    expect((await (await host.worker(addFile)).merge()).result.message).toMatch(/into the detached HEAD/);
    expect([repo.git("show", "HEAD:new.txt"), repo.git("diff", "main", "--name-only")]).toEqual(["new", "new.txt"]);

    const fresh = checkout(host.rig.sandbox, host.rig.sandbox.folder());
    fresh.git("init");
    await (await host.worker(addFile, {}, fresh.folder)).merge();
    expect([fresh.git("show", "HEAD:new.txt"), fresh.git("status", "--porcelain")]).toEqual(["new", ""]);
  });

  test("is left uncommitted while the index is locked, and refused for a running turn or a plain folder", async () => {
    const host = await repositoryHost();
    const child = await host.worker(({ write }) => write("new.txt", "new\n"));
    host.repo.write(".git/index.lock", "");
    expect((await child.merge()).result.message).toMatch(/without a commit: .*index\.lock/);
    expect(host.repo.read("new.txt")).toBe("new\n");

    await child.begin();
    expect((await child.merge()).error.code).toBe(-32004);
    expect((await (await host.open()).merge()).error.message).toMatch(/no worktree to merge/);
  });

  test("takes an archived session's work, which can be viewed without its folder", async () => {
    const host = await repositoryHost();
    const child = await host.worker(({ write }) => write("new.txt", "new\n"));
    child.place.write("by-hand.txt", "after the last turn\n");
    await host.wire.dispatch(child.session, { type: "session/isArchivedChanged", isArchived: true });
    await expect.poll(() => existsSync(child.place.folder)).toBe(false);

    expect(await child.listed()).toEqual(["added by-hand.txt", "added new.txt"]);
    expect(existsSync(child.place.folder)).toBe(false);
    await child.merge();
    expect(host.repo.read("new.txt")).toBe("new\n");
  });
});

describe("the tools", () => {
  async function parentOf(host, permissionLevel: string, folder?: string) {
    const parent = await host.open({ permissionLevel }, folder);
    const turn = await parent.begin();
    const call = (name: string, input: object) => turn.callTool({ id: randomUUID(), name, input });
    return {
      call,
      json: async (name: string, input: object) => JSON.parse((await call(name, input)).text),
      asked: () => host.wire.action((action) => action.turnId === turn.turnId && action.confirmationTitle),
      approve: ({ turnId, toolCallId }) =>
        host.wire.dispatch(parent.chat, {
          type: "chat/toolCallConfirmed",
          turnId,
          toolCallId,
          approved: true,
          confirmed: "user-action",
        }),
    };
  }

  test("get_changes pages the files and the diff within the size of a result", async () => {
    const host = await repositoryHost();
    const text = "é→😀\n".repeat(3000);
    const child = await host.worker(({ write }) => write("wide.txt", text));
    await child.turn(({ write }) => {
      for (let index = 0; index < 300; index++) write(`many/${index}.txt`, `${index}\n`);
    });
    const { call, json } = await parentOf(host, "read-only");
    const pages = async (input: object) => {
      const all = [];
      do all.push(await json("get_changes", { session: child.session, ...input, cursor: all.at(-1)?.nextCursor }));
      while (all.at(-1).nextCursor);
      expect(Math.max(...all.map((page) => Buffer.byteLength(JSON.stringify(page))))).toBeLessThan(10_000);
      return all;
    };

    expect((await pages({})).flatMap(({ files }) => files)).toHaveLength(301);
    expect(await pages({ turn: 1 })).toMatchObject([{ files: [{ path: "wide.txt", status: "added", added: 3000 }] }]);
    const diff = (await pages({ diff: true, path: "wide.txt" })).map((page) => page.diff).join("");
    expect(diff.split("@@\n")[1]).toBe(text.replaceAll("é", "+é"));
    expect(await call("get_changes", { session: child.session, turn: 3 })).toEqual({
      ok: false,
      text: "The chat has no turn 3.",
    });
    expect((await json("list_sessions", { withChanges: true })).sessions).toMatchObject([
      { session: child.session, changes: { files: 301, additions: 3300 } },
    ]);
  });

  test("another project's session can be read only with a person's word, and never merged", async () => {
    const host = await repositoryHost();
    const child = await host.worker(({ write }) => write("new.txt", "new\n"));
    const stranger = await parentOf(host, "full", host.rig.sandbox.project());

    expect((await stranger.call("merge_session", { session: child.session })).text).toMatch(
      /outside this chat's project/,
    );
    const reading = stranger.json("get_changes", { session: child.session });
    await stranger.approve(await stranger.asked());
    expect((await reading).files).toMatchObject([{ path: "new.txt" }]);
  });

  test("merge_session is refused to a reader, and asks even where edits are allowed", async () => {
    const host = await repositoryHost();
    const child = await host.worker(({ write }) => write("new.txt", "new\n"));
    const input = { session: child.session, message: "Take it" };
    expect((await (await parentOf(host, "read-only")).call("merge_session", input)).text).toMatch(/read-only/);

    const late = await parentOf(host, "edits");
    const stale = late.call("merge_session", input);
    const request = await late.asked();
    child.place.write("unseen.txt", "added after the person was asked\n");
    await late.approve(request);
    expect((await stale).text).toMatch(/has changed since/);

    const parent = await parentOf(host, "edits");
    const merging = parent.json("merge_session", input);
    const asked = await parent.asked();
    expect(JSON.stringify(asked.invocationMessage)).toContain("Files: new.txt, unseen.txt");
    expect(asked.options.map(({ id }) => id)).not.toContain("allow-task");
    expect(host.repo.git("status", "--porcelain")).toBe("");
    await parent.approve(asked);
    expect((await merging).result).toMatch(/^Merged/);
    expect(host.repo.git("log", "-1", "--format=%s")).toBe("Take it");
    expect((await parent.call("merge_session", input)).text).toMatch(/^Nothing to merge/);
  });
});

describe("the commands", () => {
  const commandsOf = ({ rig, repo }) => {
    const place = { cwd: repo.folder, env: rig.sandbox.env };
    return { place, run: (...args: string[]) => new Command(args, place).finished };
  };

  test("`diff` gives a pipe a patch that git applies, and a terminal nothing that drives it", async () => {
    const host = await repositoryHost();
    const { run, place } = commandsOf(host);
    const long = `${"x".repeat(99)}\n`.repeat(40_000);
    const child = await host.worker(({ write }) => write("title\x1b[2J.txt", "\x1b]0;owned\x07\r\n"));
    await child.turn(({ write }) => (write("long.txt", long), write("image.bin", "\0\x01")));

    const patch = host.rig.sandbox.folder();
    checkout(host.rig.sandbox, patch).write("work.patch", (await run("diff", child.session)).stdout);
    host.repo.git("apply", `${patch}/work.patch`);
    for (const name of ["title\x1b[2J.txt", "long.txt", "image.bin"]) {
      expect(host.repo.read(name) === child.place.read(name)).toBe(true);
    }

    expect((await run("diff", "--stat", "--turn", "last")).stdout).toBe(
      "added  binary     image.bin\nadded  +40000 -0  long.txt\n2 files, +40000 -0\n",
    );
    expect(JSON.parse((await run("diff", "--json", "--turn", "1..2")).stdout).total.files).toBe(2);
    expect(await run("diff", "--turn", "9")).toMatchObject({ code: 1, stderr: "hostler: The chat has no turn 9.\n" });
    expect((await run("diff", "--turn", "1", "--branch")).code).toBe(2);

    for (const [flags, shown] of [
      ["", "+␛]0;owned␇"],
      ["--stat", "\\u001b[2J"],
    ]) {
      const terminal = inTerminal(`hostler diff --turn 1 ${flags}`, place);
      await terminal.exited;
      expect(terminal.text()).toContain(shown);
      expect(terminal.raw()).not.toMatch(/\]0;owned\p{Cc}|\p{Cc}\[2J/u);
    }
  });

  test("`run` returns only after the closing checkpoint, so a script's next edit is not the turn's", async () => {
    const host = await repositoryHost();
    const { run } = commandsOf(host);
    const { repo } = host;
    repo.write(".git/info/attributes", "slow.txt filter=slow\n");
    repo.git("config", "filter.slow.clean", "sleep 1; cat; touch .git/filtered");
    await host.wire.result("x-hostler/trust", { folder: repo.folder, trusted: true });
    const running = run("run", "--agent", "puppet", "Edit it");
    const turn = await host.rig.nextTurn();
    repo.write("slow.txt", "the agent's\n");
    turn.end();

    expect((await running).code).toBe(0);
    expect(existsSync(repo.path(".git/filtered"))).toBe(true);
  });

  test("`run --base` works in a worktree, and `merge` takes it or names the conflict", async () => {
    const host = await repositoryHost();
    const { run } = commandsOf(host);
    host.repo.git("branch", "release");
    const ids = [];
    for (const text of ["first\n", "second\n"]) {
      const running = run("run", "--agent", "puppet", "--base", "release", "Edit b");
      const turn = await host.rig.nextTurn();
      checkout(host.rig.sandbox, turn.cwd).write("b.txt", text);
      turn.end();
      ids.push(/hostler merge (\w+)/.exec((await running).stderr)[1]);
    }

    expect((await run("merge", ids[0], "-m", "First")).stdout).toMatch(/^Merged b\.txt into release as/);
    expect(await run("merge", ids[1])).toMatchObject({ code: 1, stderr: expect.stringMatching(/release: b\.txt\./) });
    expect([host.repo.git("log", "--format=%s", "release"), host.repo.read("b.txt")]).toEqual(["First\nStart", "b\n"]);
  });
});
