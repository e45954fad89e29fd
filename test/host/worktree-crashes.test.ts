// A host that is killed in the middle of its work on a worktree.
import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, mkdirSync, readdirSync, rmSync, utimesSync } from "node:fs";
import { basename, join } from "node:path";
import { expect, test } from "vitest";
import { Meta } from "../../src/client/index.ts";
import type { Settings } from "../../src/config/settings.ts";
import { hostForTest, Sandbox, type TestChat, writeFile } from "../support/host/index.ts";
import { type Checkout, checkout } from "../support/host/repository.ts";
import { FILES, hostRefs, worktreesIn } from "../support/host/worktrees.ts";

/** Its git can be told to kill the host straight after a command. */
async function doomedHost(settings?: Settings) {
  const sandbox = new Sandbox();
  const [bin, doom] = [sandbox.folder("bin"), join(sandbox.root, "doom")];
  const realGit = execFileSync("sh", ["-c", "command -v git"], { encoding: "utf8" }).trim();
  const script = `#!/bin/sh
"${realGit}" "$@"; code=$?
if [ -f "${doom}" ]; then case "$*" in *"$(cat "${doom}")"*) rm "${doom}" && kill -9 $PPID;; esac; fi
exit $code`;
  writeFile(join(bin, "git"), script);
  chmodSync(join(bin, "git"), 0o755);
  const host = await hostForTest({ sandbox, settings, env: { PATH: `${bin}:${sandbox.env.PATH}` } });
  const repo = checkout(sandbox, sandbox.project(FILES));

  return {
    host,
    repo,
    async open(): Promise<TestChat> {
      const chat = await host.openChat({ folder: repo.folder });
      await host.client.dispatch(chat.session.uri, {
        type: "session/configChanged",
        config: { isolation: "worktree" },
      });
      return chat;
    },
    async crashAfter(command: string, begin: () => Promise<unknown>): Promise<void> {
      writeFile(doom, command);
      await begin().catch(() => {}); // the host may die before it answers
      await host.process.finished;
      await host.kill();
      await host.restart();
    },
  };
}

const WORK = { "a.txt": "modified\n", "new.txt": "untracked\n", "out/log.txt": "ignored\n" };
const doWork = ({ write }: Checkout) => Object.entries(WORK).forEach(([name, text]) => write(name, text));
const workIn = ({ read }: Checkout) => Object.fromEntries(Object.keys(WORK).map((name) => [name, read(name)]));

const setArchived = ({ client, session }: TestChat, isArchived: boolean) =>
  client.dispatch(session.uri, { type: "session/isArchivedChanged", isArchived });
const savedWork = ({ session }: TestChat) => session.state._meta?.[Meta.savedWork];

test("a worktree's files outlast a crash, an emptied temp folder and a month, and then archive and restore", async () => {
  const { host, repo, open } = await doomedHost();
  let chat = await open();
  await chat.send("Hello");
  const place = checkout(host.sandbox, chat.folder);
  doWork(place);

  await host.kill();
  rmSync(host.env.TMPDIR!, { recursive: true });
  mkdirSync(host.env.TMPDIR!);
  const monthAgo = new Date(Date.now() - 31 * 24 * 60 * 60 * 1000);
  for (const name of [".", ...readdirSync(place.folder, { recursive: true })]) {
    utimesSync(place.path(String(name)), monthAgo, monthAgo);
  }
  repo.git("gc", "--prune=now");
  await host.restart();
  expect(workIn(place)).toEqual(WORK);

  chat = await host.chat(chat.uri);
  await setArchived(chat, true);
  await expect.poll(() => savedWork(chat)).toContain("refs/hostler/saved/");
  expect(existsSync(place.folder)).toBe(false);
  repo.git("gc", "--prune=now");
  await setArchived(chat, false);
  await expect.poll(() => savedWork(chat)).toBeUndefined();
  expect(workIn(place)).toEqual(WORK);

  expect((await host.run(["rm", chat.session.uri])).stdout).toContain("refs/hostler/saved/");
});

test("a crash while a worktree is made is undone at the next start", async () => {
  const { host, repo, open, crashAfter } = await doomedHost();
  let chat = await open();

  for (const command of ["update-ref refs/hostler/start", "worktree add", "read-tree --reset -u"]) {
    await crashAfter(command, () => chat.start("Hello"));
    await expect.poll(() => hostRefs(repo)).toBe("");
    expect([worktreesIn(host.sandbox), repo.git("worktree", "list").split("\n").length]).toEqual([[], 1]);
    chat = await host.chat(chat.uri);
  }

  expect((await chat.send("Hello")).state).toBe("complete");
  expect(worktreesIn(host.sandbox)).toEqual([basename(chat.folder)]);
});

test.each([
  ["update-ref refs/hostler/saved", "worktree add"],
  ["ls-tree -r -t", "read-tree --reset -u"],
  ["worktree remove", "^2"],
])(
  "a crash after %s when archiving, and after %s when restoring, is finished at the next start",
  async (...commands) => {
    const { host, open, crashAfter } = await doomedHost();
    let chat = await open();
    await chat.send("Hello");
    const place = checkout(host.sandbox, chat.folder);
    doWork(place);

    await crashAfter(commands[0], () => setArchived(chat, true));
    chat = await host.chat(chat.uri);
    await expect.poll(() => savedWork(chat)).toContain("was removed");
    expect(existsSync(place.folder)).toBe(false);

    await crashAfter(commands[1], () => setArchived(chat, false));
    chat = await host.chat(chat.uri);
    await expect.poll(() => savedWork(chat)).toBeUndefined();
    expect([workIn(place), worktreesIn(host.sandbox)]).toEqual([WORK, [basename(place.folder)]]);
    expect(place.git("status", "--porcelain", "--branch")).toMatch(/^## hostler\/\S+\n M a.txt\n\?\? new.txt$/);
  },
);

test("a deleted session's work is saved though the host dies first", async () => {
  const { host, repo, open, crashAfter } = await doomedHost();
  const chat = await open();
  await chat.send("Hello");
  doWork(checkout(host.sandbox, chat.folder));

  await crashAfter("rev-parse --absolute-git-dir", () => chat.disposeSession());

  await expect.poll(() => worktreesIn(host.sandbox)).toEqual([`${basename(chat.folder)}.kept`]);
  expect(repo.git("show", `${/refs\/hostler\/saved\/\S+/.exec(hostRefs(repo))![0]}:new.txt`)).toBe("untracked");
});

test("a set-up command does not outlive a killed host", async () => {
  const { host, repo, open } = await doomedHost({ worktrees: { setUp: "sleep 600 & wait" } });
  await host.client.request("x-hostler/trust", { folder: repo.folder, trusted: true });
  await (await open()).start("Hello");
  await expect.poll(() => host.sandbox.processes().some(({ command }) => command.startsWith("sleep"))).toBe(true);

  await host.kill();

  await host.noProcessesLeft();
});
