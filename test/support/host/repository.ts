// A puppet's sessions in a real repository, for tests of changes.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { vi } from "vitest";
import { FILE_KEY, reduce } from "../../../src/client/index.ts";
import { type Extras, puppetHost } from "./puppet.ts";
import { type Sandbox, writeFile } from "./sandbox.ts";

export const numbered = (count: number, edits: Record<number, string> = {}): string =>
  Array.from({ length: count }, (_, index) => `${edits[index + 1] ?? `line ${index + 1}`}\n`).join("");

export function checkout({ env }: Sandbox, folder: string) {
  const identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"];
  const git = (...args: string[]) =>
    execFileSync("git", [...identity, ...args], { cwd: folder, env, stdio: "pipe", encoding: "utf8" }).trimEnd();
  return {
    folder,
    git,
    path: (name: string) => join(folder, name),
    uri: (name: string) => pathToFileURL(join(folder, name)).href,
    read: (name: string) => readFileSync(join(folder, name), "utf8"),
    write: (name: string, text: string) => writeFile(join(folder, name), text),
    commitAll: (message: string) => void (git("add", "-A"), git("commit", "-m", message)),
    /** All that the person would notice a change in. */
    fingerprint: () => ({
      refs: git("for-each-ref", "refs/heads", "refs/stash", "refs/hostler/overwritten"),
      status: git("--no-optional-locks", "status", "--porcelain", "--branch"),
      edits: git("diff-index", "--patch", "HEAD"),
      index: readFileSync(join(git("rev-parse", "--absolute-git-dir"), "index"), "base64"),
    }),
  };
}

export type Checkout = ReturnType<typeof checkout>;

export async function repositoryHost(
  files: Record<string, string> = { "a.txt": numbered(20), "b.txt": "b\n" },
  extras?: Extras,
) {
  const rig = await puppetHost(undefined, extras);
  let wire = await rig.connect();
  const repo = checkout(rig.sandbox, rig.sandbox.project(files));

  async function open(config: object = {}, folder = repo.folder) {
    const { session, chat } = await rig.open(wire, { workingDirectories: [pathToFileURL(folder).href], config });
    return Object.assign(drive(chat), { session });
  }

  function drive(chat: string) {
    const self = {
      chat,
      /** Where its last turn ran. */
      place: repo,
      channel: (scope = "session") => `${chat}/changeset/${scope}`,
      async begin(text = "Do the work") {
        const turn = await rig.begin(wire, chat, text);
        self.place = checkout(rig.sandbox, turn.cwd);
        return turn;
      },
      /** Runs a turn that does `work`, waits for the checkpoint after it, and returns its id. */
      async turn(work: (place: Checkout) => unknown = () => {}, text?: string) {
        const { turnId, end } = await self.begin(text);
        await work(self.place);
        end();
        await wire.action((action) => action.type === "chat/turnComplete" && action.turnId === turnId);
        await wire.call("x-hostler/changes", { channel: self.channel(`turn/${turnId}`) });
        return turnId;
      },
      /** One line for each file, such as "modified a.txt". */
      async listed(scope?: string): Promise<string[]> {
        const { files } = await wire.result("x-hostler/changes", { channel: self.channel(scope) });
        return files.map(({ _meta }: any) => `${_meta[FILE_KEY].status} ${_meta[FILE_KEY].path}`);
      },
      /** Resolves with the whole response. */
      invoke: (operationId: string, scope?: string, params: object = {}) =>
        wire.call("invokeChangesetOperation", { channel: self.channel(scope), operationId, ...params }),
      merge: () => self.invoke("merge"),
    };
    return self;
  }

  return {
    rig,
    repo,
    open,
    drive,
    get wire() {
      return wire;
    },
    /** A session in a worktree of its own, which has done `work`. */
    async worker(work: (place: Checkout) => unknown, config: object = {}, folder?: string) {
      const session = await open({ isolation: "worktree", ...config }, folder);
      await session.turn(work);
      return session;
    },
    /** Subscribes and waits for the files. The function that it returns gives the latest state. */
    async follow(channel: string) {
      const { snapshot } = await wire.result("subscribe", { channel });
      const current = () =>
        wire.envelopes
          .filter((each) => each.channel === channel && each.serverSeq > snapshot.fromSeq && !each.rejectionReason)
          .reduce((state, { action }) => reduce("changeset", state, action), snapshot.state);
      await vi.waitUntil(() => ["ready", "error"].includes(current().status), { timeout: 60_000 });
      return current;
    },
    async restart() {
      await rig.restart();
      wire = await rig.connect();
    },
  };
}
