import { existsSync, mkdirSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { FILE_KEY } from "../../src/client/index.ts";
import { MEGABYTE } from "../../src/protocol/sizes.ts";
import { checkout, repositoryHost } from "../support/host/repository.ts";

describe("checkpoints", () => {
  test("leave the index, stash and branches alone, survive gc, and go with their session", async () => {
    const host = await repositoryHost();
    const { repo } = host;
    repo.write("b.txt", "stashed\n");
    repo.git("stash");
    repo.write("b.txt", "staged\n");
    repo.git("add", "b.txt");
    const before = repo.fingerprint();
    const log = repo.git("log", "--all", "--oneline");
    const work = await host.open();
    const turn = await work.turn(({ write }) => write("new.txt", "only in a checkpoint\n"));
    await work.turn(({ path }) => rmSync(path("new.txt")));
    expect(repo.fingerprint()).toEqual(before);
    expect(repo.git("log", "--all", "--oneline")).toBe(log);

    repo.git("gc", "--prune=now");
    await host.restart();
    const { data } = await host.wire.result("x-hostler/patch", { channel: work.channel(`turn/${turn}`) });
    expect(atob(data)).toContain("+only in a checkpoint");

    await host.wire.result("disposeSession", { channel: work.session });
    await expect.poll(() => repo.git("for-each-ref", "refs/hostler")).toBe("");
  });

  test("span a turn that was interrupted and resumed, and one that the agent began by itself", async () => {
    const host = await repositoryHost();
    const work = await host.open();
    const { turnId } = await work.begin();
    host.repo.write("before-restart.txt", "1\n");
    await host.restart();
    await host.wire.state(work.chat);
    await host.wire.dispatch(work.chat, { type: "chat/turnResume", turnId });
    const resumed = await host.rig.nextTurn();
    host.repo.write("resumed.txt", "2\n");
    resumed.end();
    await host.wire.action(({ type }) => type === "chat/turnComplete");
    expect(await work.listed("turn/1")).toEqual(["added before-restart.txt", "added resumed.txt"]);

    host.repo.write("background.txt", "3\n");
    resumed.emit({ type: "turnStarted" });
    resumed.say("The background task has finished.");
    resumed.end();
    await host.wire.action((action) => action.type === "chat/turnComplete" && action.turnId !== turnId);
    expect(await work.listed("turn/2")).toEqual(["added background.txt"]);
    expect(await work.listed()).toHaveLength(3);
  });

  test("are taken beside the model of an agent that asks before writing, whose calls wait for them", async () => {
    const host = await repositoryHost(undefined, { conversation: () => ({ asksBeforeWriting: async () => true }) });
    const { repo, rig, wire } = host;
    const released = join(rig.sandbox.folder(), "released");
    repo.git("config", "core.fsmonitor", `until [ -e '${released}' ]; do sleep 0.01; done; false`);
    await wire.result("x-hostler/trust", { folder: repo.folder, trusted: true });
    const work = await host.open({ permissionLevel: "full" });

    const turn = await work.begin();
    const writes = Object.entries({
      "own.txt": turn.requestPermission({ id: "1", name: "run", title: "Run", input: {}, effect: { kind: "other" } }),
      "host.txt": turn.callTool({ name: "get_current_session", input: {} }),
      "unasked.txt": turn.prepared(),
    }).map(([name, allowed]) => allowed.then(() => repo.write(name, "new\n")));
    await wire.state(work.chat);
    writeFileSync(released, "");
    await Promise.all(writes);
    turn.end();
    await wire.action(({ type }) => type === "chat/turnComplete");

    expect(await work.listed("turn/1")).toEqual(["added host.txt", "added own.txt", "added unasked.txt"]);
  });

  test("go when their chat leaves the repository", async () => {
    const host = await repositoryHost();
    const work = await host.open({ permissionLevel: "full" });
    await work.turn(({ write }) => write("new.txt", "new\n"));
    const turn = await work.begin();
    const moving = turn.callTool({ name: "set_workspace", input: { workspaceFolder: host.rig.sandbox.folder() } });
    const { turnId, toolCallId } = await host.wire.action(({ confirmationTitle }) => confirmationTitle);
    await host.wire.dispatch(work.chat, {
      type: "chat/toolCallConfirmed",
      turnId,
      toolCallId,
      approved: true,
      confirmed: "user-action",
    });
    expect((await moving).ok).toBe(true);
    turn.end();

    await host.wire.action(({ type, changesets }) => type === "chat/changesetsChanged" && !changesets);
    await expect.poll(() => host.repo.git("for-each-ref", "refs/hostler")).toBe("");
  });

  test("list a huge untracked file without storing it, and never undo it", async () => {
    const host = await repositoryHost();
    const { repo } = host;
    const work = await host.open();
    const turn = await work.turn(({ write, path }) => {
      write("small.txt", "small\n");
      write("huge.bin", "");
      truncateSync(path("huge.bin"), 9 * MEGABYTE);
    });

    const [huge] = (await host.follow(work.channel()))().files;
    expect(huge._meta[FILE_KEY].kind).toBe("large");
    expect(huge.edit.after.content).toEqual({ uri: repo.uri("huge.bin"), sizeHint: 9 * MEGABYTE });
    expect(repo.git("cat-file", "--batch-all-objects", "--batch-check")).not.toContain(`blob ${9 * MEGABYTE}`);
    expect((await host.wire.result("x-hostler/patch", { channel: work.channel() })).leftOut).toEqual(["huge.bin"]);
    repo.git("fsck", "--strict");

    const discarded = await work.invoke("discard-changes", "session", {
      target: { kind: "resource", resource: huge.id },
    });
    expect(discarded.error.message).toMatch(/too large/);
    expect((await work.invoke("restore-before", `turn/${turn}`)).result.message).toMatch(/Left alone.*huge\.bin/);
    expect(repo.git("status", "--porcelain")).toBe("?? huge.bin");
  });

  test("hold nothing of a data folder that is inside the repository", async () => {
    const host = await repositoryHost();
    const { sandbox } = host.rig;
    const root = checkout(sandbox, sandbox.root);
    root.git("init");
    root.write(".gitignore", "/*\n!/data\n!/note.txt\n");
    const work = await host.open({}, sandbox.root);
    await work.turn(({ write }) => write("note.txt", "note\n"));
    expect(await work.listed("uncommitted")).toEqual(["added note.txt"]);
  });

  test("are not taken of a repository around the scratch folder", async () => {
    const host = await repositoryHost();
    const home = checkout(host.rig.sandbox, host.rig.sandbox.home);
    home.git("init");
    home.write(".ssh/key", "secret\n");
    const { chat } = await host.rig.open(host.wire, { workingDirectories: undefined });
    await host.drive(chat).turn();

    expect(home.git("cat-file", "--batch-all-objects", "--batch-check")).toBe("");
    expect((await host.wire.state(chat)).changesets).toBeUndefined();
  });

  test("do not fail a turn in a broken repository", async () => {
    const host = await repositoryHost();
    host.repo.write(".git/index", "not an index");
    const work = await host.open();
    await work.turn();
    expect((await host.wire.state(work.chat)).turns).toMatchObject([{ state: "complete" }]);
    expect((await host.follow(work.channel()))().error.message).toMatch(/index/);
  });

  test("start no git outside a repository, and begin once there is one", async () => {
    const host = await repositoryHost();
    const { sandbox } = host.rig;
    const [bin, folder] = [sandbox.folder("bin"), sandbox.folder()];
    mkdirSync(join(folder, ".git"));
    writeFileSync(join(bin, "git"), `#!/bin/sh\n: > "${bin}/ran"\nPATH="${sandbox.env.PATH}" exec git "$@"\n`, {
      mode: 0o755,
    });
    const plain = checkout({ env: { ...sandbox.env } }, folder);
    sandbox.env.PATH = `${bin}:${sandbox.env.PATH}`;
    await host.restart();

    const work = await host.open({}, folder);
    await work.turn();
    expect((await host.wire.state(work.chat)).changesets).toBeUndefined();
    expect((await host.wire.call("x-hostler/changes", { channel: work.channel() })).error.message).toMatch(
      /not in a git/,
    );
    expect(existsSync(join(bin, "ran"))).toBe(false);

    await work.turn(() => plain.git("init"));
    expect((await host.wire.action(({ type }) => type === "chat/changesetsChanged")).changesets).toHaveLength(5);
    await host.wire.action(({ type }) => type === "session/changesetsChanged");
    expect(existsSync(join(bin, "ran"))).toBe(true);
  });
});
