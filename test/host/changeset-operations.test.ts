import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { checkout, repositoryHost } from "../support/host/repository.ts";

describe("operations", () => {
  const message = (text: string) => ({ _meta: { "hostler.commitMessage": text } });

  test("commit takes the changeset's files and leaves the person's staged work staged", async () => {
    const host = await repositoryHost();
    const { repo } = host;
    repo.write("b.txt", "staged\n");
    repo.git("add", "b.txt");
    const work = await host.open();
    await work.turn(({ write }) => write("new.txt", "new\n"), "Add a file");

    expect((await work.invoke("commit")).result.message).toMatch(/^Committed new\.txt as \w{8}\.$/);
    expect(repo.git("show", "--name-only", "--format=%s")).toBe("Add a file\n\nnew.txt");
    expect(repo.git("status", "--porcelain")).toBe("M  b.txt");
    expect((await work.invoke("commit")).error.message).toBe("There is nothing to commit.");
    expect((await work.invoke("commit", "uncommitted", message(" "))).error.message).toMatch(/must not be blank/);
    await work.invoke("commit", "uncommitted", message("--amend #1"));
    expect(repo.git("log", "--format=%s")).toBe("--amend #1\nAdd a file\nStart");
  });

  test("the repository's hooks run only once it is trusted, and a refusal changes nothing", async () => {
    const host = await repositoryHost();
    const { repo } = host;
    mkdirSync(repo.path(".git/hooks"), { recursive: true });
    writeFileSync(repo.path(".git/hooks/pre-commit"), "#!/bin/sh\necho no thanks >&2\nexit 1\n", { mode: 0o755 });
    const work = await host.open();
    await work.turn(({ write }) => write("one.txt", "1\n"));
    expect((await work.invoke("commit")).error).toBeUndefined();

    await host.wire.result("x-hostler/trust", { folder: repo.folder, trusted: true });
    await work.turn(({ write }) => write("two.txt", "2\n"));
    const state = await host.follow(work.channel());
    const before = repo.fingerprint();
    expect((await work.invoke("commit")).error.message).toMatch(/no thanks/);
    expect(repo.fingerprint()).toEqual(before);
    expect(state().operations[0]).toMatchObject({ id: "commit", status: "error" });
  });

  test("they work with no commit yet, and on a detached HEAD", async () => {
    const host = await repositoryHost();
    const fresh = checkout(host.rig.sandbox, host.rig.sandbox.folder());
    fresh.git("init");
    host.repo.git("switch", "--detach");
    for (const place of [fresh, host.repo]) {
      const work = await host.open({}, place.folder);
      await work.turn(({ write }) => (write("keep.txt", "keep\n"), write("drop.txt", "drop\n")));
      expect(await work.listed("branch")).toEqual(["added drop.txt", "added keep.txt"]);
      await work.invoke("discard-changes", "uncommitted", {
        target: { kind: "resource", resource: place.uri("drop.txt") },
      });
      await work.invoke("commit");
      expect(place.git("show", "--name-only", "--format=")).toBe("keep.txt");
      expect(place.git("status", "--porcelain")).toBe("");
    }
  });

  test("discard keeps what it overwrites, and refuses a file that is not among the changes", async () => {
    const host = await repositoryHost();
    const { repo } = host;
    const work = await host.open();
    await work.turn(({ write }) => write("b.txt", "precious\n"));
    const discard = (resource: string) =>
      work.invoke("discard-changes", "session", { target: { kind: "resource", resource } });

    const [ref] = /refs\/\S+\w/.exec((await discard(repo.uri("b.txt"))).result.message);
    expect(repo.read("b.txt")).toBe("b\n");
    expect((await host.wire.result("listSessions")).items[0].changes.files).toBe(0);
    expect((await discard(repo.uri("a.txt"))).error.code).toBe(-32008);
    expect((await work.invoke("discard-changes")).error.message).toMatch(/Name the file/);
    expect((await work.invoke("restore-before")).error.message).toMatch(/It has: commit, discard-changes\./);

    await host.wire.result("disposeSession", { channel: work.session });
    repo.git("gc", "--prune=now");
    expect(repo.git("show", `${ref}:b.txt`)).toBe("precious");
  });

  test("restore goes back and forth between turns, but not under a running one or over an ignored file", async () => {
    const host = await repositoryHost();
    const { repo } = host;
    const work = await host.open();
    const first = await work.turn(({ write }) => write("dir/one.txt", "1\n"));
    const second = await work.turn(({ write, path }) => {
      rmSync(path("dir"), { recursive: true });
      write("dir", "now a file\n");
    });
    repo.write("mine.txt", "the person's\n");

    const [ref] = /refs\/\S+\w/.exec((await work.invoke("restore-after", `turn/${first}`)).result.message);
    expect(repo.git("status", "--porcelain", "-uall")).toBe("?? dir/one.txt");
    expect(repo.git("show", `${ref}:mine.txt`)).toBe("the person's");

    repo.write(".git/info/exclude", "secret\n");
    repo.write("dir/secret", "ignored\n");
    expect((await work.invoke("restore-after", `turn/${second}`)).error.data).toEqual({ files: ["dir/secret"] });
    await work.invoke("restore-before", `turn/${first}`);
    expect([repo.git("status", "--porcelain"), repo.read("dir/secret")]).toEqual(["", "ignored\n"]);

    await work.begin();
    expect((await work.invoke("restore-after", `turn/${first}`)).error.code).toBe(-32004);
  });
});
