import { chmodSync, existsSync, readlinkSync, renameSync, rmSync, symlinkSync, truncateSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { checkout, numbered, repositoryHost } from "../support/host/repository.ts";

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
