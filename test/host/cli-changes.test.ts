// Changes from the command line: `diff`, `merge`, and `run` in a repository.
import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { Command } from "../support/host/index.ts";
import { checkout, repositoryHost } from "../support/host/repository.ts";
import { inTerminal } from "../support/host/terminal.ts";

const commandsOf = ({ rig, repo }) => {
  const place = { cwd: repo.folder, env: rig.sandbox.env };
  return { place, run: (...args: string[]) => new Command(args, place).finished };
};

test("`diff` gives a pipe a patch that git applies, and a terminal nothing that drives it", async () => {
  const host = await repositoryHost();
  const { run, place } = commandsOf(host);
  const long = `${"x".repeat(99)}\n`.repeat(40_000);
  const child = await host.worker(({ write }) => write("title\x1b[2J.txt", "\x1b]0;owned\x07\r\n"));
  await child.turn(({ write }) => (write("long.txt", long), write("image.bin", "\0\x01")));

  const patch = host.rig.sandbox.folder();
  checkout(host.rig.sandbox, patch).write("work.patch", (await run("diff", child.session)).stdout);
  host.repo.git("apply", `${patch}/work.patch`);
  for (const name of ["title\x1b[2J.txt", "long.txt", "image.bin"]) {
    expect(host.repo.read(name) === child.place.read(name)).toBe(true);
  }

  expect((await run("diff", "--stat", "--turn", "last")).stdout).toBe(
    "added  binary     image.bin\nadded  +40000 -0  long.txt\n2 files, +40000 -0\n",
  );
  expect(JSON.parse((await run("diff", "--json", "--turn", "1..2")).stdout).total.files).toBe(2);
  expect(await run("diff", "--turn", "9")).toMatchObject({ code: 1, stderr: "hostler: The chat has no turn 9.\n" });
  expect((await run("diff", "--turn", "1", "--branch")).code).toBe(2);

  for (const [flags, shown] of [
    ["", "+␛]0;owned␇"],
    ["--stat", "\\u001b[2J"],
  ]) {
    const terminal = inTerminal(`hostler diff --turn 1 ${flags}`, place);
    await terminal.exited;
    expect(terminal.text()).toContain(shown);
    expect(terminal.raw()).not.toMatch(/\]0;owned\p{Cc}|\p{Cc}\[2J/u);
  }
});

test("`run` returns only after the closing checkpoint, so a script's next edit is not the turn's", async () => {
  const host = await repositoryHost();
  const { run } = commandsOf(host);
  const { repo } = host;
  repo.write(".git/info/attributes", "slow.txt filter=slow\n");
  repo.git("config", "filter.slow.clean", "sleep 1; cat; touch .git/filtered");
  await host.wire.result("x-hostler/trust", { folder: repo.folder, trusted: true });
  const running = run("run", "--agent", "puppet", "Edit it");
  const turn = await host.rig.nextTurn();
  repo.write("slow.txt", "the agent's\n");
  turn.end();

  expect((await running).code).toBe(0);
  expect(existsSync(repo.path(".git/filtered"))).toBe(true);
});

test("`run --base` works in a worktree, and `merge` takes it or names the conflict", async () => {
  const host = await repositoryHost();
  const { run } = commandsOf(host);
  host.repo.git("branch", "release");
  const ids = [];
  for (const text of ["first\n", "second\n"]) {
    const running = run("run", "--agent", "puppet", "--base", "release", "Edit b");
    const turn = await host.rig.nextTurn();
    checkout(host.rig.sandbox, turn.cwd).write("b.txt", text);
    turn.end();
    ids.push(/hostler merge (\w+)/.exec((await running).stderr)[1]);
  }

  expect((await run("merge", ids[0], "-m", "First")).stdout).toMatch(/^Merged b\.txt into release as/);
  expect(await run("merge", ids[1])).toMatchObject({ code: 1, stderr: expect.stringMatching(/release: b\.txt\./) });
  expect([host.repo.git("log", "--format=%s", "release"), host.repo.read("b.txt")]).toEqual(["First\nStart", "b\n"]);
});
