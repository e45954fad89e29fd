// Children in worktrees of their own, and chats that move.
import { randomUUID } from "node:crypto";
import { existsSync, renameSync, rmSync, truncateSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { describe, expect, test } from "vitest";
import type { PuppetTurn } from "../support/host/puppet.ts";
import { hostRefs, worktreeHost, worktreesIn } from "../support/host/worktrees.ts";

const FULL = { permissionLevel: "full" };
const uriOf = (folder: string) => pathToFileURL(folder).href;
const call = (turn: PuppetTurn, name: string, input: object = {}) => turn.callTool({ name, input });
const createChild = (turn: PuppetTurn, input: object = {}) =>
  call(turn, "create_session", { prompt: "Write the tests", notify: false, ...input });

type Host = Awaited<ReturnType<typeof worktreeHost>>;

/** Answers the next confirmation, and returns what it showed. */
async function confirm({ wire }: Host, chat: string, approved = true): Promise<string> {
  const asked = await wire.action(({ type, confirmationTitle }) => type === "chat/toolCallReady" && confirmationTitle);
  const verdict = approved ? { confirmed: "user-action" } : { reason: "denied" };
  const { turnId, toolCallId } = asked;
  await wire.dispatch(chat, { type: "chat/toolCallConfirmed", turnId, toolCallId, approved, ...verdict });
  return JSON.stringify(asked.invocationMessage);
}

describe("a child", () => {
  test("starts from what its parent saw at the call, uncommitted, and both the person and the parent are told", async () => {
    const host = await worktreeHost();
    const { rig, repo, at, open } = host;
    repo.write("a.txt", "edited\n");
    repo.write("staged.txt", "staged\n");
    repo.git("add", "staged.txt");
    repo.write("-new file.txt", "untracked\n");
    rmSync(repo.path("b.txt"));
    const status = repo.git("status", "--porcelain");
    const parent = await open({});

    const creating = createChild(await parent.begin());
    await host.wire.action(({ confirmationTitle }) => confirmationTitle);
    repo.write("a.txt", "edited after the call\n");
    const shown = await confirm(host, parent.chat);
    const { text } = await creating;
    const child = at((await rig.nextTurn()).cwd);

    expect([child.git("status", "--porcelain"), child.read("a.txt")]).toEqual([status, "edited\n"]);
    expect(child.git("rev-parse", "HEAD")).toBe(repo.git("rev-parse", "HEAD"));
    expect(repo.git("status", "--porcelain")).toBe(status);
    expect(text).toContain(child.folder);
    expect(shown).toMatch(/worktree.*uncommitted/i);
    expect(text).toMatch(/worktree.*uncommitted.*get_changes.*merge_session/is);
  });

  test("shares its parent's folder if it is read-only, is told to, or is in no repository's files", async () => {
    const { rig, repo, open } = await worktreeHost();
    repo.write("out/log.txt", "ignored\n");
    const cases = [
      [repo.folder, { permissionLevel: "read-only" }],
      [repo.folder, { worktree: false }],
      [repo.path("out"), {}],
      [rig.sandbox.folder(), {}],
    ] as const;

    for (const [folder, input] of cases) {
      await createChild(await (await open(FULL, folder)).begin(), input);
      expect((await rig.nextTurn()).cwd).toBe(folder);
    }
    expect(worktreesIn(rig.sandbox)).toEqual([]);
  });

  test("is refused a worktree that it cannot have, and a denied one leaves nothing", async () => {
    const host = await worktreeHost();
    const outside = await (await host.open(FULL, host.rig.sandbox.folder())).begin();
    const parent = await host.open({});
    const turn = await parent.begin();

    expect((await createChild(outside, { worktree: true })).text).toContain("is not in a git repository");
    expect((await createChild(turn, { worktree: true, relationship: "currentSession" })).text).toContain(
      "A chat shares",
    );
    const [denied] = await Promise.all([createChild(turn), confirm(host, parent.chat, false)]);
    expect([denied.ok, worktreesIn(host.rig.sandbox), hostRefs(host.repo)]).toEqual([false, [], ""]);
  });

  test("of a session in a worktree is in the same trusted project, and outlasts that worktree", async () => {
    const { rig, repo, at, isolated, linked, trust } = await worktreeHost();
    await trust();
    const parent = await isolated(FULL);
    const turn = await parent.begin();
    at(turn.cwd).write("a.txt", "the parent's edit\n");

    const child = await linked(await createChild(turn));
    const { cwd, trusted, end } = await rig.nextTurn();
    end();
    await parent.dispose();
    await child.archive();
    await child.unarchive();

    expect([trusted, at(cwd).read("a.txt"), existsSync(turn.cwd)]).toEqual([true, "the parent's edit\n", false]);
    expect((await child.state()).project.uri).toBe(uriOf(repo.folder));
  });

  test("keeps the edits that it started with if its worktree is removed by hand", async () => {
    const { rig, repo, at, open, linked } = await worktreeHost();
    repo.write("a.txt", "the parent's edit\n");
    const child = await linked(await createChild(await (await open(FULL)).begin()));
    const { cwd, end } = await rig.nextTurn();
    at(cwd).write("b.txt", "committed\n");
    at(cwd).git("commit", "-m", "Work", "b.txt");
    end();
    await expect.poll(child.lastTurn).toBeDefined();
    rmSync(cwd, { recursive: true });

    expect(["a.txt", "b.txt"].map((await child.turn()).read)).toEqual(["the parent's edit\n", "committed\n"]);
  });

  test("starts without a huge untracked file, which its turn names and git does not store", async () => {
    const { rig, wire, repo, at, open, linked } = await worktreeHost();
    repo.write("huge.bin", "");
    truncateSync(repo.path("huge.bin"), 9_000_000);
    const child = await linked(await createChild(await (await open(FULL)).begin()));
    const { cwd, end } = await rig.nextTurn();
    end();
    await wire.action(({ type }) => type === "chat/turnComplete");

    expect(repo.git("cat-file", "--batch-all-objects", "--batch-check")).not.toContain("blob 9000000");
    expect(existsSync(at(cwd).path("huge.bin"))).toBe(false);
    expect(await child.remarks()).toMatch(/too large.*huge\.bin/);
  });

  test("gets nothing of a data folder that lies in the repository", async () => {
    const { rig, at, open } = await worktreeHost();
    const around = at(rig.sandbox.root);
    around.git("init");
    around.write(".gitignore", "/tmp\n");

    await createChild(await (await open(FULL, around.folder)).begin());

    const child = at((await rig.nextTurn()).cwd);
    expect([".gitignore", "data"].filter((name) => existsSync(child.path(name)))).toEqual([".gitignore"]);
  });

  test.each([
    ["archive_chat", "chat"],
    ["delete_session", "session"],
  ])("has its work saved by %s, which says where", async (tool, key) => {
    const { rig, repo, at, open, linked } = await worktreeHost();
    const turn = await (await open(FULL)).begin();
    const child = await linked(await createChild(turn));
    const { cwd, end } = await rig.nextTurn();
    at(cwd).write("new.txt", "the child's\n");
    end();
    await expect.poll(child.lastTurn).toBeDefined();

    const { text } = await call(turn, tool, { [key]: child.session });

    expect(repo.git("show", `${/refs\/hostler\/saved\/[\w-]+/.exec(text)![0]}:new.txt`)).toBe("the child's");
    expect(existsSync(cwd)).toBe(false);
  });
});

describe("a chat that moves", () => {
  test("to a worktree does so after its turn, with its edits and its history, and leaves its peers", async () => {
    const host = await worktreeHost();
    const { rig, wire, repo, at, open, drive } = host;
    const main = await open({});
    const peer = drive({ session: main.session, chat: `ahp-chat:/${randomUUID()}` });
    await wire.result("createChat", { channel: main.session, chat: peer.chat });
    await wire.state(peer.chat);
    const turn = await main.begin("Fix the parser");

    const [result, shown] = await Promise.all([call(turn, "isolate_session"), confirm(host, main.chat)]);
    expect((await call(turn, "isolate_session")).text).toContain("already moving");
    expect(worktreesIn(rig.sandbox)).toEqual([]);
    repo.write("a.txt", "edited before the turn ended\n");
    turn.end();
    const next = await rig.nextTurn();

    for (const said of [result.text, shown, next.prompt.text]) expect(said).toContain(next.cwd);
    expect(next.prompt.text).toContain("Fix the parser");
    expect([at(next.cwd), repo].map(({ read }) => read("a.txt"))).toEqual(Array(2).fill(repo.read("a.txt")));
    expect(wire.actionsOn(main.session)).toContainEqual({
      type: "session/workingDirectoryReplaced",
      directory: uriOf(repo.folder),
      replacement: uriOf(next.cwd),
    });
    expect((await main.state()).workingDirectories).toEqual([next.cwd, repo.folder].map(uriOf));
    expect((await peer.turn()).folder).toBe(repo.folder);
    expect((await call(next, "isolate_session")).text).toContain("already works in a worktree");
  });

  test("as a peer takes its forks along, and its worktree is saved when the last of them goes", async () => {
    const { rig, wire, repo, at, open, drive } = await worktreeHost();
    const main = await open(FULL);
    const [chat, fork] = [`ahp-chat:/${randomUUID()}`, `ahp-chat:/${randomUUID()}`];
    await wire.result("createChat", { channel: main.session, chat });
    await wire.state(chat);
    const turn = await drive({ session: main.session, chat }).begin();
    await call(turn, "isolate_session");
    turn.end();
    const { cwd } = await rig.nextTurn();
    at(cwd).write("new.txt", "the peer's\n");
    await wire.result("createChat", {
      channel: main.session,
      chat: fork,
      source: { kind: "fork", chat, turnId: turn.turnId },
    });

    expect((await wire.state(fork)).workingDirectories).toEqual([uriOf(cwd)]);
    expect((await main.state()).workingDirectories).toEqual([repo.folder, cwd].map(uriOf));
    expect(await wire.result("disposeChat", { channel: chat })).toBeNull();
    expect(JSON.stringify(await wire.result("disposeChat", { channel: fork }))).toContain("refs/hostler/saved/");
    expect((await main.state()).workingDirectories).toEqual([uriOf(repo.folder)]);
  });

  test("to another project asks even with full access, loses its trust, and has its worktree saved", async () => {
    const host = await worktreeHost();
    const { rig, repo, at, isolated, trust } = host;
    const other = rig.sandbox.project();
    await trust();
    const session = await isolated(FULL);
    const turn = await session.begin();
    at(turn.cwd).write("new.txt", "left behind\n");

    const moving = call(turn, "set_workspace", { workspaceFolder: other });
    expect(await confirm(host, session.chat)).toContain("outside this chat's project");
    await moving;
    turn.end();

    expect(await rig.nextTurn()).toMatchObject({ cwd: other, trusted: false });
    expect(await session.state()).toMatchObject({
      workingDirectories: [uriOf(other)],
      project: { uri: uriOf(other) },
      config: { values: { isolation: "folder" } },
    });
    await expect.poll(() => worktreesIn(rig.sandbox)).toEqual([]);
    const { activeTurn } = await host.wire.state(session.chat);
    const [ref] = /refs\/hostler\/saved\/[\w-]+/.exec(JSON.stringify(activeTurn.responseParts));
    expect(repo.git("show", `${ref}:new.txt`)).toBe("left behind");
  });

  test("still does so if the host restarts first", async () => {
    const { rig, repo, open } = await worktreeHost();
    const turn = await (await open(FULL)).begin();
    repo.write("a.txt", "edited\n");
    await call(turn, "set_workspace", { workspaceFolder: repo.folder, isolation: true });

    await rig.restart();

    const { cwd } = await rig.nextTurn();
    expect(cwd).not.toBe(repo.folder);
    expect(repo.git("-C", cwd, "status", "--porcelain")).toBe("");
  });

  test("stays where it is if the folder has gone by then", async () => {
    const { repo, open } = await worktreeHost();
    const session = await open(FULL);
    const turn = await session.begin();
    expect((await call(turn, "set_workspace", { workspaceFolder: "nowhere" })).text).toContain("No project or folder");
    await call(turn, "set_workspace", { workspaceFolder: "src" });
    renameSync(repo.path("src"), repo.path("lib"));
    turn.end();

    await expect.poll(async () => JSON.stringify(await session.lastTurn())).toContain("could not move, and stays in");
    expect((await session.turn()).folder).toBe(repo.folder);
  });

  test("again and again stops at the limit on visits", async () => {
    const { rig, repo, open } = await worktreeHost({ limits: { visits: 2 } });
    const turn = await (await open(FULL)).begin();
    expect((await call(turn, "set_workspace", { workspaceFolder: "src" })).ok).toBe(true);
    turn.end();
    const again = await call(await rig.nextTurn(), "set_workspace", { workspaceFolder: repo.folder });
    expect(again.text).toContain("looks like a loop");
  });
});
