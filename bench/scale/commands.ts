// The command line beside bare Node, and worktrees and changesets beside bare git.
import assert from "node:assert/strict";
import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { changesetUri, createSession, prompt } from "../../src/client/index.ts";
import { openSession } from "../load/clients.ts";
import { AGENT } from "../load/host-process.ts";
import { hostler, run, type Site, withHost } from "./hosts.ts";
import { editFiles, sourceFiles } from "./inputs.ts";
import { type Bench, count, inTurns, timed } from "./report.ts";

const SESSIONS = 20;

export const commands = (bench: Bench) =>
  withHost(async (site) => {
    await besideNode(bench, site);
    for (const files of bench.size([1000, 10_000], [1000])) await besideGit(bench, site, files);
  });

async function besideNode({ prose, size, report }: Bench, { client, sandbox }: Site): Promise<void> {
  let target = "";
  for (let made = 0; made < SESSIONS; made++) {
    const { chat } = await openSession(client, sandbox.home);
    await prompt(client, chat, prose.words(10));
    target = chat.uri;
  }
  const [bare, ls, send] = await inTurns(
    size(30, 10),
    () => timed(() => run(sandbox, process.execPath, ["-e", "0"])),
    () => timed(() => hostler(sandbox, "ls")),
    () => timed(() => hostler(sandbox, "send", target, prose.words(10))),
  );
  const floor = { name: "`node -e 0`", samples: bare! };
  report({ figure: `\`hostler ls\` of ${SESSIONS} sessions, ms`, samples: ls!, floor, atMost: 3 });
  report({ figure: "`hostler send`, ms", samples: send!, floor, atMost: 3 });
}

async function besideGit({ prose, report }: Bench, { client, sandbox }: Site, files: number): Promise<void> {
  const project = sandbox.project(sourceFiles(prose, files));
  const git = (...args: string[]) => run(sandbox, "git", args, project);
  const compare = (figure: string, name: string, [samples, floor]: number[][]) =>
    report({ figure, samples: samples!, floor: { name, samples: floor! }, atMost: 1.3 });

  const inWorktree = async () => {
    const config = { permissionLevel: "full", isolation: "worktree" };
    const workingDirectories = [pathToFileURL(project).href];
    const { chat } = await createSession(client, { provider: AGENT, workingDirectories, config });
    const ms = await timed(async () => assert.equal((await prompt(client, chat, prose.words(5))).state, "complete"));
    // Its closing checkpoint must not fall into the next sample.
    await client.request("x-hostler/changes", { channel: changesetUri(chat.uri, { kind: "session" }) });
    return ms;
  };
  compare(
    `A first turn in a new worktree of ${count(files)} files, ms`,
    "`git worktree add`",
    await inTurns(5, inWorktree, (index) =>
      timed(() => git("worktree", "add", "-b", `bare-${index}`, sandbox.folder())),
    ),
  );

  const edited = files / 10;
  const channel = changesetUri((await openSession(client, project)).session.uri, { kind: "uncommitted" });
  const afterEdits = (work: () => Promise<unknown>) => () => (editFiles(project, prose, edited), timed(work));
  const withIndex = { ...sandbox, env: { ...sandbox.env, GIT_INDEX_FILE: join(sandbox.folder(), "index") } };
  compare(
    `A changeset of ${count(edited)} files in it, ms`,
    "`git add`, `write-tree`, `diff-tree`",
    await inTurns(
      7,
      afterEdits(async () =>
        assert.equal((await client.request("x-hostler/changes", { channel })).total.files, edited),
      ),
      afterEdits(async () => {
        copyFileSync(join(project, ".git/index"), withIndex.env.GIT_INDEX_FILE);
        await run(withIndex, "git", ["add", "--all"], project);
        const tree = await run(withIndex, "git", ["write-tree"], project);
        await git("diff-tree", "-r", "--raw", "--numstat", "--find-renames", "HEAD", tree.trim());
      }),
    ),
  );
}
