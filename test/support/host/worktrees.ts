// A puppet's sessions in worktrees of a real repository.
import { existsSync, readdirSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { vi } from "vitest";
import { Meta } from "../../../src/client/index.ts";
import type { Settings } from "../../../src/config/settings.ts";
import { puppetHost } from "./puppet.ts";
import { type Checkout, checkout } from "./repository.ts";
import type { Sandbox } from "./sandbox.ts";
import { userTurn } from "./wire.ts";

export const FILES = { "a.txt": "a\n", "b.txt": "b\n", "src/c.txt": "c\n", ".gitignore": ".env\nnode_modules\nout\n" };

/** What is in the folder of worktrees. */
export const worktreesIn = ({ data }: Sandbox): string[] =>
  existsSync(`${data}-worktrees`) ? readdirSync(`${data}-worktrees`) : [];

export const hostRefs = (repo: Checkout): string =>
  repo.git("for-each-ref", "--format=%(refname)", "refs/heads/hostler", "refs/hostler/start", "refs/hostler/saved");

export async function worktreeHost(settings?: Settings) {
  const rig = await puppetHost(settings);
  const wire = await rig.connect();
  const at = (folder: string) => checkout(rig.sandbox, folder);
  const repo = at(rig.sandbox.project(FILES));

  function drive({ session, chat }: { session: string; chat: string }) {
    const self = {
      session,
      chat,
      state: () => wire.state(session),
      lastTurn: async () => (await wire.state(chat)).turns.at(-1),
      /** What the host has said in the last turn that ended. */
      remarks: async (): Promise<string> =>
        (await self.lastTurn()).responseParts
          .flatMap(({ kind, content }) => (kind === "systemNotification" ? content : []))
          .join("\n"),
      begin: (text = "Fix the parser") => rig.begin(wire, chat, text),
      /** Runs a whole turn, and returns where it ran. */
      async turn(work: (place: Checkout) => unknown = () => {}): Promise<Checkout> {
        const { cwd, end, turnId } = await self.begin();
        await work(at(cwd));
        end();
        await wire.action((action) => action.type === "chat/turnComplete" && action.turnId === turnId);
        return at(cwd);
      },
      /** Sends a message that never reaches the agent, and returns the turn's error. */
      async failure(): Promise<string> {
        const turn = userTurn("Fix the parser");
        await wire.dispatch(chat, turn);
        return (await wire.action(({ type, turnId }) => type === "chat/error" && turnId === turn.turnId)).part.error
          .message;
      },
      setArchived: (isArchived: boolean) => wire.dispatch(session, { type: "session/isArchivedChanged", isArchived }),
      savedWork: async (): Promise<string | undefined> => (await self.state())._meta?.[Meta.savedWork],
      /** Resolves with what the session then says of its work. */
      async archive(): Promise<string> {
        await self.setArchived(true);
        return vi.waitUntil(self.savedWork, { timeout: 60_000, interval: 10 });
      },
      async unarchive(): Promise<void> {
        await self.setArchived(false);
        await vi.waitUntil(async () => !(await self.savedWork()), { timeout: 60_000, interval: 10 });
      },
      dispose: async (): Promise<string | undefined> =>
        (await wire.result("disposeSession", { channel: session }))?._meta[Meta.savedWork],
    };
    return self;
  }

  const open = async (config: object, folder = repo.folder) =>
    drive(await rig.open(wire, { workingDirectories: [pathToFileURL(folder).href], config }));

  return {
    rig,
    wire,
    repo,
    at,
    drive,
    open,
    isolated: (config: object = {}, folder?: string) => open({ isolation: "worktree", ...config }, folder),
    trust: (folder = repo.folder) => wire.result("x-hostler/trust", { folder, trusted: true }),
    /** The session that a tool's result links to. */
    async linked({ text }: { text: string }) {
      const target = /agent-host-session:\S+/.exec(text)?.[0];
      const linked = await wire.result("x-hostler/resolveTarget", { target });
      await wire.state(linked.chat);
      return drive(linked);
    },
  };
}
