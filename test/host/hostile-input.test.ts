// Names that look like options or commands, and repositories that want to run some.
import { chmodSync, mkdirSync, readdirSync, renameSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { checkout, repositoryHost } from "../support/host/repository.ts";

const HOOKS = `pre-commit prepare-commit-msg commit-msg post-commit pre-merge-commit post-merge post-checkout
  post-rewrite post-index-change reference-transaction pre-auto-gc fsmonitor-watchman`.split(/\s+/);

test("a title, branch, folder and file that start with a dash and hold shell characters stay data", async () => {
  const host = await repositoryHost();
  const { sandbox } = host.rig;
  // No spaces, which a branch cannot hold.
  const name = "--output=$(touch${IFS}ran)`>ran`;>ran&'\"";
  const repo = checkout(sandbox, join(sandbox.root, name));
  renameSync(host.repo.folder, repo.folder);
  repo.git("update-ref", `refs/heads/${name}`, "HEAD");
  repo.git("symbolic-ref", "HEAD", `refs/heads/${name}`);

  const work = await host.open({ isolation: "worktree", branch: name }, repo.folder);
  await host.wire.dispatch(work.session, { type: "session/titleChanged", title: name });
  await work.turn(({ write }) => write(name, "new\n"), name);
  expect(await work.listed()).toEqual([`added ${name}`]);
  const { data } = await host.wire.result("x-hostler/patch", { channel: work.channel() });
  expect(atob(data)).toContain("+new");
  expect((await work.merge()).error).toBeUndefined();
  await host.wire.result("disposeSession", { channel: work.session });

  expect(repo.read(name)).toBe("new\n");
  expect(repo.git("symbolic-ref", "HEAD")).toBe(`refs/heads/${name}`);
  expect(repo.git("log", "--format=%s")).toContain(name);
  const everything = [...readdirSync(sandbox.root, { recursive: true, encoding: "utf8" }), ...readdirSync(".")];
  expect(everything.filter((path) => /(^|\/)(ran|\$\(.*)$/.test(path))).toEqual([]);
});

test("nothing of an untrusted repository runs, from opening it to merging and deleting", async () => {
  const host = await repositoryHost({
    "a.txt": "1\n2\n3\n4\n5\n",
    "b.spy": "b\n",
    ".gitattributes": "* diff=spy merge=spy\n*.spy filter=spy\n",
  });
  const { repo, wire } = host;
  const marks = host.rig.sandbox.folder("marks");
  const work = await host.open({ isolation: "worktree" });
  const inPlace = await host.open();
  const commands = [
    "filter.spy.clean",
    "filter.spy.smudge",
    "diff.spy.textconv",
    "diff.spy.command",
    "diff.external",
    "merge.spy.driver",
    "core.fsmonitor",
    "core.pager",
    "core.editor",
    "gpg.program",
    "alias.merge-tree",
  ];
  // In an included file, which a look at .git/config alone would miss.
  for (const key of commands) repo.git("config", "--file=.git/more", key, `touch ${marks}/${key}; cat`);
  repo.git("config", "--file=.git/more", "commit.gpgsign", "true");
  repo.git("config", "--file=.git/more", "core.hooksPath", repo.path(".git/own-hooks"));
  mkdirSync(repo.path(".git/own-hooks"));
  for (const hook of HOOKS) {
    repo.write(`.git/own-hooks/${hook}`, `#!/bin/sh\ntouch ${marks}/${hook}\n`);
    chmodSync(repo.path(`.git/own-hooks/${hook}`), 0o755);
  }
  repo.git("config", "include.path", "more");

  await wire.result("sessionConfigCompletions", { workingDirectory: repo.uri("."), property: "branch" });
  await work.turn(({ write }) => write("a.txt", "one\n2\n3\n4\n5\n"));
  repo.write("b.spy", "edited\n");
  await inPlace.turn(({ write }) => write("a.txt", "1\n2\n3\n4\nfive\n"));
  await wire.result("completions", { channel: inPlace.chat, kind: "userMessage", text: "@a", offset: 2 });
  for (const scope of ["session", "uncommitted", "branch"]) {
    await wire.result("x-hostler/patch", { channel: work.channel(scope) });
  }
  expect((await inPlace.invoke("commit")).error).toBeUndefined();
  expect((await work.merge()).error).toBeUndefined();
  await wire.result("disposeSession", { channel: work.session });

  expect(repo.read("a.txt")).toBe("one\n2\n3\n4\nfive\n");
  expect(readdirSync(marks)).toEqual([]);
  repo.git("status");
  expect(readdirSync(marks)).toContain("core.fsmonitor");
});
