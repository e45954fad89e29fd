// Archiving and deleting never destroy what is in a worktree.
import { chmodSync, existsSync, readdirSync, readFileSync, readlinkSync, renameSync, rmSync } from "node:fs";
import { symlinkSync, truncateSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { describe, expect, test } from "vitest";
import type { Checkout } from "../support/host/repository.ts";
import { hostRefs, worktreeHost, worktreesIn } from "../support/host/worktrees.ts";

const refIn = (report: string | undefined) => /refs\/hostler\/saved\/[\w-]+/.exec(report ?? "")![0];
const NOT_UTF8 = Buffer.from([0x2f, 0x66, 0xff, 0xfe]);

function everyKindOfWork({ folder, git, path, write, commitAll }: Checkout): void {
  write("committed.txt", "committed\n");
  commitAll("Work");
  write("a.txt", "staged\n");
  git("add", "a.txt");
  write("a.txt", "edited after staging\n");
  rmSync(path("src"), { recursive: true });
  write("src", "a file where a folder was\n");
  chmodSync(path("b.txt"), 0o755);
  for (const name of ["-rf", 'odd\n"name" é*', "new/deep/file.txt"]) write(name, name);
  if (process.platform === "linux") writeFileSync(Buffer.concat([Buffer.from(folder), NOT_UTF8]), "bytes\n");
  symlinkSync("nowhere", path("link"));
}

const picture = ({ git }: Checkout) => [git("status", "--porcelain", "--branch", "-uall"), git("diff"), git("show")];

describe("archiving", () => {
  test("saves every kind of work to a ref, says where, and unarchiving puts it all back", async () => {
    const { rig, repo, isolated } = await worktreeHost();
    const session = await isolated();
    const place = await session.turn(everyKindOfWork);
    const before = picture(place);

    const ref = refIn(await session.archive());

    expect(worktreesIn(rig.sandbox)).toEqual([]);
    expect(repo.git("worktree", "list").split("\n")).toHaveLength(1);
    expect(repo.git("show", `${ref}:a.txt`, `${ref}:-rf`)).toBe("edited after staging\n-rf");
    expect(repo.git("stash", "list")).toBe("");
    await session.unarchive();
    expect(picture(place)).toEqual(before);
    expect([place.git("show", ":a.txt"), readlinkSync(place.path("link"))]).toEqual(["staged", "nowhere"]);
  });

  test("keeps what a ref cannot hold, drops what can be made again, and the next message brings it back", async () => {
    const { repo, isolated } = await worktreeHost({ worktrees: { copy: [".env"] } });
    repo.write(".env", "KEY=1");
    const session = await isolated();
    const place = await session.turn(({ git, write }) => {
      write("out/results.csv", "a week of work\n");
      write("out/cache/CACHEDIR.TAG", "");
      write("node_modules/left-pad/index.js", "");
      write("nested/notes.txt", "notes\n");
      git("init", "nested");
      git("update-index", "--assume-unchanged", "b.txt");
      write("b.txt", "hidden from git\n");
    });

    const kept = `${place.folder}.kept`;
    expect(await session.archive()).toContain(`is kept in ${kept}`);
    expect([readdirSync(kept), readdirSync(join(kept, "out"))]).toEqual([["b.txt", "nested", "out"], ["results.csv"]]);

    await session.turn();
    const files = [".env", "out/results.csv", "nested/notes.txt", "b.txt"].map(place.read);
    expect(files).toEqual(["KEY=1", "a week of work\n", "notes\n", "hidden from git\n"]);
    expect([existsSync(place.path("nested/.git")), existsSync(kept)]).toEqual([true, false]);
    expect(await session.savedWork()).toBeUndefined();
  });

  test("keeps a huge untracked file in a folder, and not in the repository", async () => {
    const { repo, isolated } = await worktreeHost();
    const session = await isolated();
    const place = await session.turn(({ write, path }) => (write("huge.bin", ""), truncateSync(path("huge.bin"), 9e6)));

    const report = await session.archive();
    expect(repo.git("cat-file", "--batch-all-objects", "--batch-check")).not.toContain("blob 9000000");
    expect(report).toContain(`is kept in ${place.folder}.kept`);
    expect(report).not.toContain("no changes");
    await session.unarchive();
    expect(place.read("huge.bin")).toHaveLength(9e6);
  });

  test("waits for the running turn, and saves what that goes on to write", async () => {
    const { repo, at, isolated } = await worktreeHost();
    const session = await isolated();
    const turn = await session.begin();

    expect(await session.archive()).toContain("when the turn that is running there ends");
    at(turn.cwd).write("late.txt", "late\n");
    turn.end();

    await expect.poll(session.savedWork).toContain("was removed");
    expect(repo.git("show", `${refIn(await session.savedWork())}:late.txt`)).toBe("late");
  });

  test("comes back detached if the person has taken the branch meanwhile", async () => {
    const { repo, isolated } = await worktreeHost();
    const session = await isolated();
    const place = await session.turn(({ write }) => write("a.txt", "edited\n"));
    const branch = place.git("branch", "--show-current");
    await session.archive();
    repo.git("switch", branch);

    await session.turn();

    expect([place.read("a.txt"), place.git("branch", "--show-current")]).toEqual(["edited\n", ""]);
    expect(await session.remarks()).toContain("detached");
  });

  test("leaves a worktree in which another session still works, until that one goes", async () => {
    const { open, isolated } = await worktreeHost();
    const owner = await isolated();
    const place = await owner.turn(({ write }) => write("a.txt", "edited\n"));
    const guest = await open({}, place.path("src"));
    await guest.turn();

    expect(await owner.archive()).toContain("still works there");
    expect(await owner.dispose()).toContain("still works there");
    expect(place.read("a.txt")).toBe("edited\n");
    expect(await guest.dispose()).toContain("refs/hostler/saved/");
    expect(existsSync(place.folder)).toBe(false);
  });
});

describe("deleting", () => {
  test("leaves the branch, and a ref that git stash applies", async () => {
    const { repo, isolated } = await worktreeHost();
    const session = await isolated();
    const place = await session.turn(({ write, commitAll }) => {
      write("a.txt", "committed\n");
      commitAll("Work");
      write("new.txt", "untracked\n");
    });
    const branch = place.git("branch", "--show-current");

    const report = await session.dispose();

    expect(report).toContain(`on the branch ${branch}`);
    expect(hostRefs(repo)).toBe(`refs/heads/${branch}\n${refIn(report)}`);
    repo.git("gc", "--prune=now");
    repo.git("switch", branch);
    repo.git("stash", "apply", refIn(report));
    expect([repo.read("a.txt"), repo.read("new.txt")]).toEqual(["committed\n", "untracked\n"]);
  });

  test("waits until the agent has stopped, and saves its last write", async () => {
    const { rig, repo, at, isolated } = await worktreeHost({ timeouts: { cancelSeconds: 100 } });
    const [slow, other] = [await isolated(), await isolated()];
    const { cwd } = await slow.begin();
    await other.turn();
    rig.closing = async (context) => {
      if (context.cwd !== cwd) return;
      await other.dispose(); // takes as long as a removal that did not wait
      at(cwd).write("last.txt", "last words\n");
    };

    expect(repo.git("show", `${refIn(await slow.dispose())}:last.txt`)).toBe("last words");
    expect(worktreesIn(rig.sandbox)).toEqual([]);
  });

  test("follows no link, whether in the worktree or in its place", async () => {
    const { rig, at, isolated } = await worktreeHost();
    const outside = at(rig.sandbox.folder());
    outside.write("c.txt", "precious\n");
    const [linking, replaced] = [await isolated(), await isolated()];
    await linking.turn(({ path }) => {
      rmSync(path("src"), { recursive: true });
      for (const name of ["src", "node_modules", "link"]) symlinkSync(outside.folder, path(name));
    });
    const { folder } = await replaced.turn();
    renameSync(folder, outside.path("moved"));
    symlinkSync(outside.path("moved"), folder);

    expect(await linking.dispose()).toContain("was removed");
    expect(await replaced.dispose()).toContain("stays");
    expect([outside.read("c.txt"), outside.read("moved/a.txt")]).toEqual(["precious\n", "a\n"]);
  });

  test("copes with a worktree that has been removed by hand", async () => {
    const { repo, isolated } = await worktreeHost();
    const session = await isolated();
    const place = await session.turn(({ write, commitAll }) => (write("a.txt", "committed\n"), commitAll("Work")));
    repo.git("worktree", "remove", place.folder);

    expect(repo.git("show", `${refIn(await session.dispose())}:a.txt`)).toBe("committed");
  });
});

describe("if the work cannot be saved, the worktree stays", () => {
  const obstacles: Record<string, [(place: Checkout, repo: Checkout) => unknown, string]> = {
    "the ref cannot be written": [(_, repo) => repo.git("update-ref", "refs/hostler/saved", "HEAD"), "update-ref"],
    "its repository has gone": [(_, repo) => rmSync(repo.folder, { recursive: true }), "no longer a worktree"],
    "it is locked": [({ folder }, repo) => repo.git("worktree", "lock", folder), "locked"],
    "a merge is under way": [
      (place, repo) => {
        repo.write("b.txt", "on main\n");
        repo.commitAll("Main");
        place.git("merge", "--no-commit", "--no-ff", "main");
      },
      "a merge is under way",
    ],
  };

  test.each(Object.keys(obstacles))("%s", async (name) => {
    const [obstruct, reason] = obstacles[name]!;
    const { rig, repo, isolated } = await worktreeHost();
    const session = await isolated();
    const place = await session.turn(({ write }) => write("new.txt", "untracked\n"));
    obstruct(place, repo);

    for (const report of [await session.archive(), await session.dispose()]) {
      expect(report).toContain(`${place.folder} stays`);
      expect(report).toContain(reason);
    }
    expect(worktreesIn(rig.sandbox)).toEqual([basename(place.folder)]);
    expect([place.read("new.txt"), place.read("a.txt")]).toEqual(["untracked\n", "a\n"]);
  });
});

describe("submodules", () => {
  async function withSubmodules() {
    const host = await worktreeHost();
    const library = host.rig.sandbox.project({ "lib.txt": "lib\n" });
    for (const name of ["used", "edited", "unfetched"]) {
      host.repo.git("-c", "protocol.file.allow=always", "submodule", "add", library, `libs/${name}`);
    }
    host.repo.commitAll("Add submodules");
    host.repo.git("submodule", "deinit", "libs/unfetched");
    rmSync(library, { recursive: true });
    return host;
  }

  test("are filled from the checkout, and one with work in it is kept whole", async () => {
    const { repo, at, isolated } = await withSubmodules();
    const session = await isolated();
    const place = await session.turn(({ path }) => {
      const edited = at(path("libs/edited"));
      edited.write("lib.txt", "committed\n");
      edited.commitAll("Work");
      edited.write("new.txt", "untracked\n");
    });
    const before = picture(place);
    expect(await session.remarks()).toMatch(/submodules are empty .*: libs\/unfetched\./);

    await session.archive();
    expect(readdirSync(`${place.folder}.kept/libs`)).toEqual(["edited"]);
    await session.unarchive();

    expect(picture(place)).toEqual(before);
    const files = ["used/lib.txt", "edited/lib.txt", "edited/new.txt"].map((name) => place.read(`libs/${name}`));
    expect(files).toEqual(["lib\n", "committed\n", "untracked\n"]);
    expect(repo.git("status", "--porcelain")).toBe("");
  });

  test("can have a worktree themselves, which belongs to the submodule", async () => {
    const { repo, open, isolated, trust } = await withSubmodules();
    await trust(repo.path("libs/used"));
    const { folder } = await (await isolated({}, repo.path("libs/used"))).turn();

    expect(readFileSync(join(folder, "lib.txt"), "utf8")).toBe("lib\n");
    expect((await (await open({}, folder)).begin()).trusted).toBe(true);
  });
});
