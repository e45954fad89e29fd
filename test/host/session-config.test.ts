// Choosing where a session works, from a client that may send no folder.
import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { Wire } from "../support/host/wire.ts";
import { worktreeHost, worktreesIn } from "../support/host/worktrees.ts";

const NO_FOLDER = { workingDirectories: undefined };
const ASK = { permissionLevel: "ask", permissionMode: "ask" };
const change = (config: object, more = {}) => ({ type: "session/configChanged", config, ...more });

test("the choice of folder is offered only to a client that sent none, and a worktree only in a repository", async () => {
  const { rig, wire, repo } = await worktreeHost();
  const resolve = (params: object) => wire.result("resolveSessionConfig", params);
  const scratch = join(rig.sandbox.home, "hostler-scratch");

  const bare = await resolve({ config: { isolation: "worktree", folder: "/gone", mode: "interactive" } });
  expect(bare.values).toEqual({ ...ASK, isolation: "folder", folder: scratch });
  expect(bare.schema.properties).toMatchObject({ folder: { enumDynamic: true }, isolation: { readOnly: true } });

  const given = await resolve({ workingDirectory: repo.uri("."), config: { isolation: "worktree" } });
  expect(given.values).toEqual({ ...ASK, isolation: "worktree", branch: "main" });
  expect(Object.keys(given.schema.properties)).toEqual(["permissionLevel", "permissionMode", "isolation", "branch"]);
});

test("VS Code is offered the folder and the level under the keys that it shows", async () => {
  const { rig, repo } = await worktreeHost();
  const wire = await Wire.open(rig.host);
  const clientInfo = { name: "vscode-editor-window" };
  await wire.result("initialize", { protocolVersions: ["1.0.0"], clientId: wire.clientId, clientInfo });
  const { session, chat } = await rig.open(wire, { ...NO_FOLDER, config: { isolation: "folder" } });
  expect((await wire.state(session)).config.schema.properties.checkoutBranch).toMatchObject({ title: "Folder" });

  await wire.dispatch(session, change({ checkoutBranch: repo.folder }));

  expect((await rig.begin(wire, chat)).cwd).toBe(repo.folder);
  for (const [config, level] of [
    [{ permissionMode: "full" }, "full"],
    [{ permissionLevel: "full", permissionMode: "ask" }, "ask"],
    [{ permissionMode: "bypassPermissions" }, "ask"],
  ] as const) {
    const { action } = await wire.dispatch(session, change(config));
    expect(action.config).toMatchObject({ permissionLevel: level, permissionMode: level });
  }
});

test("a folder that is picked once the session has begun holds from the next turn", async () => {
  const { rig, wire, repo, drive } = await worktreeHost();
  const session = drive(await rig.open(wire, NO_FOLDER));
  await session.turn();

  await wire.dispatch(session.session, change({ folder: repo.folder }));

  expect((await session.turn()).folder).toBe(repo.folder);
  expect(await session.remarks()).toContain(`Working in ${repo.folder}.`);
});

test("a session with no folder makes the scratch folder only when prompted, and says so once", async () => {
  const { rig, wire, drive } = await worktreeHost();
  const scratch = join(rig.sandbox.home, "hostler-scratch");
  const session = drive(await rig.open(wire, NO_FOLDER));
  await wire.result("sessionConfigCompletions", { property: "folder" });
  expect(existsSync(scratch)).toBe(false);

  expect([(await session.turn()).folder, existsSync(scratch)]).toEqual([scratch, true]);
  expect(await session.remarks()).toContain(`works in the scratch folder ${scratch}`);
  await session.turn();
  expect(await session.remarks()).toBe("");
});

test("the folder and isolation can be changed until the first message, and a bad choice changes nothing", async () => {
  const { rig, wire, repo, drive } = await worktreeHost();
  const session = drive(await rig.open(wire, NO_FOLDER));
  const refusal = async (config: object) => (await wire.dispatch(session.session, change(config))).rejectionReason;

  expect(await refusal({ folder: join(repo.folder, "gone") })).toContain("does not exist");
  expect(await refusal({ folder: { path: repo.folder } })).toContain("must be text");
  expect(await refusal({ isolation: "worktree" })).toContain("not in a git repository");
  expect(await refusal({ folder: repo.folder })).toBeUndefined();
  expect((await session.state()).workingDirectories).toEqual([pathToFileURL(repo.folder).href]);
  expect(await refusal({ isolation: "worktree" })).toBeUndefined();

  expect((await session.turn()).git("branch", "--show-current")).toMatch(/^hostler\//);
});

test("what a client pushes moves no session that has begun, and widens no level", async () => {
  const { rig, wire, repo, drive, isolated } = await worktreeHost();
  const plain = drive(await rig.open(wire, { ...NO_FOLDER, config: { folder: repo.folder } }));
  const pushed = { folder: rig.sandbox.folder(), autoApprove: "autoApprove", permissionMode: "bypassPermissions" };

  for (const [session, isolation] of [
    [plain, "worktree"],
    [await isolated(), "folder"],
  ] as const) {
    const { folder } = await session.turn();
    const { values } = (await session.state()).config;
    const echo = await wire.dispatch(session.session, change({ ...pushed, isolation }, { replace: true }));

    expect(echo.action.config).toEqual(values);
    expect(await session.begin()).toMatchObject({ cwd: folder, settings: { level: "ask" } });
  }
  expect(worktreesIn(rig.sandbox)).toHaveLength(1);
});

test("folders are completed from recent projects and the file system, and branches from the repository", async () => {
  const { rig, wire, repo, open } = await worktreeHost();
  const { home } = rig.sandbox;
  const complete = async (property: string, query?: string, more = {}) =>
    (await wire.result("sessionConfigCompletions", { property, query, ...more })).items.map(({ value }) => value);
  for (const name of ["code/parser", "code/website", ".hidden"]) mkdirSync(join(home, name), { recursive: true });
  repo.git("branch", "a-topic");
  repo.git("update-ref", "refs/remotes/origin/topic", "HEAD");
  await (await open({})).turn();

  expect(await complete("folder")).toEqual([repo.folder, join(home, "hostler-scratch"), join(home, "code")]);
  expect(await complete("folder", "~/code/")).toEqual([join(home, "code/parser"), join(home, "code/website")]);
  expect(await complete("folder", join(home, "code/W"))).toEqual([join(home, "code/website")]);
  expect(await complete("folder", "/gone/\0")).toEqual([]);
  expect(await complete("branch", "", { workingDirectory: repo.uri(".") })).toEqual([
    "main",
    "a-topic",
    "origin/topic",
  ]);
  expect(await complete("branch", "A-T", { config: { folder: repo.folder } })).toEqual(["a-topic"]);
  expect([await complete("branch"), await complete("mode")]).toEqual([[], []]);
});
