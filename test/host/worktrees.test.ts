// Making a worktree, and readying it.
import { chmodSync, existsSync, mkdirSync, readlinkSync, rmSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { describe, expect, test } from "vitest";
import { userTurn } from "../support/host/wire.ts";
import { hostRefs, worktreeHost, worktreesIn } from "../support/host/worktrees.ts";

describe("a session with isolation: worktree", () => {
  test("works on a branch of its own beside the data folder, and the person's checkout is untouched", async () => {
    const { rig, repo, isolated } = await worktreeHost();
    repo.write("a.txt", "the person's edit\n");
    const { refs: _, ...before } = repo.fingerprint();
    const session = await isolated();

    const place = await session.turn(({ write }) => write("b.txt", "the agent's edit\n"));

    expect(dirname(place.folder)).toBe(`${rig.sandbox.data}-worktrees`);
    expect(place.git("branch", "--show-current")).toMatch(/^hostler\/fix-the-parser-\w{8}$/);
    expect(place.git("status", "--porcelain")).toBe(" M b.txt");
    expect(repo.fingerprint()).toMatchObject(before);
    expect(await session.state()).toMatchObject({
      workingDirectories: [pathToFileURL(place.folder).href],
      project: { uri: pathToFileURL(repo.folder).href },
      config: { values: { isolation: "worktree", branch: "main" } },
    });
    expect(await session.remarks()).toContain(`Working in the worktree ${place.folder}`);
    expect((await session.turn()).folder).toBe(place.folder);
    expect(await session.remarks()).toBe("");
  });

  test("leaves nothing behind if it is never prompted, or changes nothing", async () => {
    const { rig, repo, isolated } = await worktreeHost();
    const [unprompted, idle] = [await isolated(), await isolated()];
    expect(worktreesIn(rig.sandbox)).toEqual([]);
    await idle.turn();

    expect(await unprompted.dispose()).toBeUndefined();
    expect(await idle.dispose()).toContain("had no changes");
    expect([worktreesIn(rig.sandbox), hostRefs(repo)]).toEqual([[], ""]);
    expect(repo.git("worktree", "list").split("\n")).toHaveLength(1);
  });

  test.each(["topic", "-dashed", "v1", "topic~0"])("starts from the base %s", async (branch) => {
    const { repo, isolated } = await worktreeHost();
    repo.git("switch", "-c", "topic");
    repo.write("a.txt", "on the topic\n");
    repo.commitAll("Topic");
    repo.git("tag", "v1");
    repo.git("update-ref", "refs/heads/-dashed", "HEAD");
    repo.git("switch", "main");

    expect((await (await isolated({ branch })).turn()).read("a.txt")).toBe("on the topic\n");
  });

  test("is refused outside a repository, or with a base that does not exist", async () => {
    const { rig, wire, repo } = await worktreeHost();
    const refusal = async (folder: string, branch?: unknown) => {
      const config = { isolation: "worktree", branch };
      const params = { channel: "ahp-session:/one", provider: "puppet", workingDirectories: [folder], config };
      return (await wire.call("createSession", params)).error.message;
    };

    expect(await refusal(rig.sandbox.folder())).toContain("is not in a git repository");
    expect(await refusal(repo.folder, "nowhere")).toContain('There is no branch or commit "nowhere"');
    expect(await refusal(repo.folder, "--all")).toContain('There is no branch or commit "--all"');
    expect(await refusal(repo.folder, 7)).toContain("branch must be text");
  });

  test("keeps to the subfolder that it was given", async () => {
    const { repo, isolated } = await worktreeHost();
    const place = await (await isolated({}, repo.path("src"))).turn();
    expect([place.git("rev-parse", "--show-prefix"), place.read("c.txt")]).toEqual(["src/", "c\n"]);
    expect(place.folder).not.toBe(repo.path("src"));
  });

  test("starts from a detached HEAD, and from the files of a repository with no commit", async () => {
    const { rig, repo, at, isolated } = await worktreeHost();
    repo.git("switch", "--detach");
    const empty = at(rig.sandbox.folder());
    empty.git("init");
    empty.write("-first.txt", "first\n");

    expect((await (await isolated()).turn()).git("rev-parse", "HEAD")).toBe(repo.git("rev-parse", "HEAD"));
    expect((await (await isolated({}, empty.folder)).turn()).read("-first.txt")).toBe("first\n");
    expect(empty.git("status", "--porcelain", "--branch")).toMatch(/^## No commits yet.*\n\?\? -first.txt$/);
  });

  test("fails its turn with git's reason, leaves no litter, and tries again with the next message", async () => {
    const { rig, repo, isolated } = await worktreeHost();
    repo.git("branch", "hostler");
    const session = await isolated();

    expect(await session.failure()).toContain("refs/heads/hostler");
    await expect.poll(() => hostRefs(repo)).toBe("refs/heads/hostler");
    repo.git("branch", "-D", "hostler");
    expect((await session.turn()).folder).not.toBe(repo.folder);
    expect(worktreesIn(rig.sandbox)).toHaveLength(1);
  });

  test("gets its worktree again, commits included, if someone removes it", async () => {
    const session = await (await worktreeHost()).isolated();
    const place = await session.turn(({ write, commitAll }) => (write("a.txt", "committed\n"), commitAll("Work")));
    rmSync(place.folder, { recursive: true });

    await session.turn();

    expect(place.read("a.txt")).toBe("committed\n");
    expect(place.git("status", "--porcelain", "--branch")).toMatch(/^## hostler\/\S+$/);
    expect(await session.remarks()).toContain("had been removed");
  });

  test("has its repository's trust, as does a session in the person's own worktree", async () => {
    const { rig, repo, open, isolated, trust } = await worktreeHost();
    const own = join(rig.sandbox.root, "own");
    repo.git("worktree", "add", own);
    const pretender = rig.sandbox.folder();
    symlinkSync(join(own, ".git"), join(pretender, ".git"));
    await trust();

    const sessions = [await isolated(), await open({}, own), await isolated({}, own), await open({}, pretender)];
    const trusted = [];
    for (const session of sessions) trusted.push((await session.begin()).trusted);
    expect(trusted).toEqual([true, true, true, false]);
  });

  test("runs none of an untrusted repository's commands", async () => {
    const { rig, repo, isolated } = await worktreeHost();
    const mark = join(rig.sandbox.root, "ran");
    repo.write(".gitattributes", "* filter=spy\n");
    repo.commitAll("Filter");
    for (const key of ["filter.spy.smudge", "filter.spy.clean"]) repo.git("config", key, `touch ${mark}; cat`);
    for (const hook of ["post-checkout", "reference-transaction", "post-index-change"]) {
      repo.write(`.git/hooks/${hook}`, `#!/bin/sh\ntouch ${mark}\n`);
      chmodSync(repo.path(`.git/hooks/${hook}`), 0o755);
    }
    const session = await isolated();

    const place = await session.turn(({ write }) => write("a.txt", "edited\n"));
    await session.archive();
    await session.unarchive();

    expect([place.read("a.txt"), existsSync(mark)]).toEqual(["edited\n", false]);
  });
});

describe("readying a worktree", () => {
  test("copies the ignored files that the settings name, and links as links", async () => {
    const { repo, isolated } = await worktreeHost({ worktrees: { copy: [".env", "out/*.json", "untracked.txt"] } });
    for (const name of [".env", "out/keys.json", "out/other.log", "untracked.txt"]) repo.write(name, name);
    symlinkSync("keys.json", repo.path("out/link.json"));

    const place = await (await isolated()).turn();

    expect([place.read(".env"), readlinkSync(place.path("out/link.json"))]).toEqual([".env", "keys.json"]);
    expect(["out/other.log", "untracked.txt"].filter((name) => existsSync(place.path(name)))).toEqual([]);
  });

  test("runs the set-up command once, only in a trusted project, and shows its output", async () => {
    const setUp = 'mkdir -p out; echo "$HOSTLER_SOURCE" >> out/runs; echo installed';
    const { repo, isolated, trust } = await worktreeHost({ worktrees: { setUp } });
    const untrusted = await isolated();
    expect(existsSync((await untrusted.turn()).path("out"))).toBe(false);
    expect(await untrusted.remarks()).toContain("is not trusted");

    await trust();
    const session = await isolated();
    await session.turn();
    expect(await session.remarks()).toContain("The set-up command finished.\ninstalled");
    expect((await session.turn()).read("out/runs")).toBe(`${repo.folder}\n`);
  });

  test.each([
    [{ setUp: "echo no such package >&2; exit 3" }, "failed with exit code 3.\nno such package"],
    [{ setUp: "sleep 600", setUpSeconds: 0.05 }, "was ended after 0.05 seconds"],
  ])("shows the failure of %j, and goes on", async (worktrees, shown) => {
    const { isolated, trust } = await worktreeHost({ worktrees });
    await trust();
    const session = await isolated();
    await session.turn();
    expect(await session.remarks()).toContain(shown);
  });

  test("ends the set-up command with its turn, and runs it again for the next", async () => {
    const setUp = "[ -d out ] && echo again || { mkdir out; sleep 600; }";
    const { rig, wire, isolated, trust } = await worktreeHost({ worktrees: { setUp } });
    const isSleeping = () => rig.sandbox.processes().some(({ command }) => command.startsWith("sleep"));
    await trust();
    const session = await isolated();
    const turn = userTurn("Fix the parser");
    await wire.dispatch(session.chat, turn);
    await expect.poll(isSleeping).toBe(true);

    await wire.dispatch(session.chat, { type: "chat/turnCancelled", turnId: turn.turnId, duration: 0 });
    await session.turn();

    expect(isSleeping()).toBe(false);
    expect(await session.remarks()).toContain("finished.\nagain");
  });

  test("takes a project's own settings over the general ones", async () => {
    const { rig, repo } = await worktreeHost();
    rig.sandbox.writeSettings({ worktrees: { copy: ["out"], projects: { [`${repo.folder}/`]: { copy: [".env"] } } } });
    repo.write(".env", "KEY=1");
    mkdirSync(repo.path("out"));
    repo.write("out/big.log", "");
    await rig.restart();

    const wire = await rig.connect();
    const { chat } = await rig.open(wire, { workingDirectories: [repo.folder], config: { isolation: "worktree" } });
    const { cwd } = await rig.begin(wire, chat);
    expect([".env", "out"].filter((name) => existsSync(join(cwd, name)))).toEqual([".env"]);
  });
});
