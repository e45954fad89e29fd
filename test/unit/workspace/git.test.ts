import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, rmSync, symlinkSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, onTestFinished, test } from "vitest";
import { checkoutOf, mainCheckoutOf } from "../../../src/workspace/git/checkout.ts";
import { harmlessConfig } from "../../../src/workspace/git/distrust.ts";
import { failureOf, Git } from "../../../src/workspace/git/git.ts";
import { snapshotTree } from "../../../src/workspace/git/snapshot.ts";
import { Shell } from "../../../src/workspace/terminals/shell.ts";
import { removeHalfMade } from "../../../src/workspace/worktrees/check-out.ts";
import { writeFile } from "../../support/host/sandbox.ts";
import { tempFolder } from "../temp-folder.ts";

function repository() {
  const home = tempFolder();
  const folder = join(home, "repository");
  const env = { PATH: process.env.PATH!, HOME: home };
  const identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"];
  const real = (...args: string[]) =>
    execFileSync("git", [...identity, ...args], { cwd: folder, env, stdio: "pipe", encoding: "utf8" }).trimEnd();
  const write = (name: string, text: string) => writeFile(join(folder, name), text);
  write("a.txt", "a\n");
  write("src/b.txt", "b\n");
  real("init", "--initial-branch=main");
  real("add", ".");
  real("commit", "-m", "Start");
  return { home, folder, env, real, write, git: (trusted = false) => new Git(folder, { env, trusted }) };
}

describe("running git", () => {
  test("ignores an inherited GIT_DIR, and says what went wrong", async () => {
    const { folder, env, git } = repository();
    const redirected = new Git(folder, { env: { ...env, GIT_DIR: "/nowhere" }, trusted: true });

    expect(await redirected.run(["branch", "--show-current"])).toBe("main");
    await expect(git().run(["show", "nothing"])).rejects.toThrow(/^git show failed: ambiguous argument/);
    await expect(git().run(["log"], { maxBytes: 10 })).rejects.toThrow("more than 10 bytes");
    await expect(git().run(["log"], { signal: AbortSignal.abort() })).rejects.toThrow("cancelled");
    await expect(git().run(["log"], { env: { PATH: folder } })).rejects.toThrow("git is not installed");
  });

  test("hands no open terminal on to a hook", async () => {
    const { folder, env, git } = repository();
    const supervisor = { track: () => ({ env: {}, kill: async () => {} }) };
    const shell = new Shell({ cwd: folder, cols: 80, rows: 24, env, supervisor, onOutput() {}, onExit() {} });
    onTestFinished(() => shell.close());
    writeFileSync(join(folder, ".git/hooks/post-checkout"), "#!/bin/sh\nls -l /proc/$$/fd > files", { mode: 0o755 });

    await git(true).run(["checkout", "-b", "other"]);

    const files = readFileSync(join(folder, "files"), "utf8");
    expect(files).toContain(" 0 -> ");
    expect(files).not.toContain("ptmx");
  });

  test.each([
    ["filter.a=b.clean", "* filter=a=b"],
    ["filter.spy.process", "* filter=spy"],
    ["diff.spy.textconv", "* diff=spy"],
    ["diff.spy.command", "* diff=spy"],
    ["diff.external", ""],
    ["core.fsmonitor", ""],
  ])("runs a repository's %s only if it is trusted", async (key, attributes) => {
    const { home, real, write, git } = repository();
    const mark = join(home, "ran");
    real("config", key, `touch '${mark}'; false`);
    write(".git/info/attributes", attributes);
    write("a.txt", "edited\n");

    await snapshotTree(git());
    expect(await git().run(["diff"])).toContain("+edited");
    expect(existsSync(mark)).toBe(false);
    await git(true).attempt(["diff"]);
    expect(existsSync(mark)).toBe(true);
  });

  test.each([
    "usage: git merge-tree <base-tree> <branch1> <branch2>\n",
    "error: unknown switch `z'\nusage: git worktree add [<options>] <path> [<commit-ish>]\n",
  ])("names the version that merging needs when an older one says %j", (stderr) => {
    expect(failureOf([], { code: 129, stderr, stdout: Buffer.alloc(0) }).message).toBe(
      "Merging needs git 2.38 or later.",
    );
  });

  test("does not wait for a job that a hook leaves running", async () => {
    const { folder, home, git } = repository();
    const hook = `#!/bin/sh\nsleep 600 &\necho $! > '${home}/pid'\necho Refused\nexit 1\n`;
    writeFileSync(join(folder, ".git/hooks/post-checkout"), hook, { mode: 0o755 });

    const { code, stderr } = await git(true).attempt(["checkout", "--quiet", "--detach"]);
    process.kill(Number(readFileSync(join(home, "pid"), "utf8")));

    expect([code, stderr]).toEqual([1, "Refused\n"]);
  });

  test("runs nothing of a repository within an untrusted one", async () => {
    const { home, real, write, git } = repository();
    write("inner/c.txt", "c\n");
    for (const args of [["init"], ["add", "."], ["commit", "-m", "Start"]]) real("-C", "inner", ...args);
    real("add", "inner");
    real("-C", "inner", "config", "filter.spy.clean", `touch '${home}/ran'; cat`);
    write("inner/.git/info/attributes", "* filter=spy");
    write("inner/c.txt", "d\n");

    await Promise.all([snapshotTree(git()), git().run(["status"]), git().run(["diff"])]);

    expect(existsSync(join(home, "ran"))).toBe(false);
  });

  test("gives any filter of the repository's the person's own command, or none", () => {
    const text = fc.string({ unit: "binary" }).filter((each) => !each.includes("\0"));
    const name = text.filter((each) => !each.includes("\n"));
    const property = fc.property(name, text, fc.option(text), (driver, theirs, own) => {
      const key = `filter.${driver}.clean`;
      const listing = `${own === null ? "" : `global\0${key}\n${own}\0`}local\0core.bare\0local\0${key}\n${theirs}\0`;
      expect(harmlessConfig(listing)).toContainEqual([key, own ?? ""]);
    });
    fc.assert(property, { seed: 1 });
  });
});

describe("a snapshot", () => {
  test("is the tree that adding everything would give, and leaves the index alone", async () => {
    const { folder, real, write, git } = repository();
    write(".gitignore", "*.log\n");
    write("ignored.log", "");
    write("forced.log", "");
    real("add", "--force", "forced.log");
    rmSync(join(folder, "a.txt"));
    write("a.txt/-now a\nfolder*", "");
    rmSync(join(folder, "src"), { recursive: true });
    symlinkSync("a.txt", join(folder, "src"));
    const index = readFileSync(join(folder, ".git/index"));

    const { tree } = await snapshotTree(git());

    expect(readFileSync(join(folder, ".git/index"))).toEqual(index);
    real("add", "--all");
    expect(tree).toBe(real("write-tree"));
  });

  test("is refused if the repository's config puts its files in another folder", async () => {
    const { home, real, git } = repository();
    real("config", "core.worktree", home);

    await expect(snapshotTree(git())).rejects.toThrow("core.worktree");
  });

  test("has an edit that changed neither the size nor the time", async () => {
    const { folder, real, write, git } = repository();
    const backdate = (name: string) => utimesSync(join(folder, name), 1_000_000, 1_000_000);
    real("config", "core.trustctime", "false");
    backdate("a.txt");
    real("add", "a.txt");
    backdate(".git/index");
    write("a.txt", "z\n");
    backdate("a.txt");

    expect(real("show", `${(await snapshotTree(git())).tree}:a.txt`)).toBe("z");
  });
});

test("a folder belongs to a repository only if the repository agrees", () => {
  const { home, folder, real } = repository();
  const [linked, pretender] = [join(home, "linked"), join(home, "pretender")];
  real("worktree", "add", linked);
  writeFile(join(pretender, "entry/gitdir"), join(pretender, ".git"));
  writeFile(join(pretender, "entry/commondir"), join(folder, ".git"));
  writeFileSync(join(pretender, ".git"), "gitdir: entry");
  mkdirSync(join(folder, "src/.git"));

  expect([folder, linked, pretender].map(mainCheckoutOf)).toEqual([folder, folder, pretender]);
  expect(checkoutOf(join(folder, "src"))).toBe(folder);
});

test("a worktree that git had half registered is removed, and no other", async () => {
  const { home, real, write, git } = repository();
  for (const name of ["half", "whole"]) real("worktree", "add", join(home, name));
  write(".git/worktrees/half/HEAD", `${"0".repeat(40)}\n`);
  write(".git/worktrees/half/commondir", "");

  await removeHalfMade(git(), join(home, "half"));

  expect(real("worktree", "list").match(/\[\w+\]/g)).toEqual(["[main]", "[whole]"]);
  expect(real("fsck", "--no-dangling")).toBe("");
});
