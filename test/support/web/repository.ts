// Staged sessions that change a real repository.
import { pathToFileURL } from "node:url";
import { vi } from "vitest";
import { createSession } from "../../../src/client/index.ts";
import { TestChat } from "../host/index.ts";
import { type Checkout, checkout } from "../host/repository.ts";
import { stage } from "./stage.ts";

export async function stagedRepository(files: Record<string, string>) {
  const host = await stage();
  const repo = checkout(host.sandbox, host.sandbox.project(files));

  async function open(isolation = "folder") {
    const { session, chat: feed } = await createSession(host.client, {
      provider: "alpha",
      workingDirectories: [pathToFileURL(repo.folder).href],
      config: { isolation, permissionLevel: "full" },
    });
    const chat = new TestChat(host.client, session, feed);

    async function begin(text: string, model?: string) {
      const earlier = host.turns.length;
      const turnId = await chat.start(text, { model });
      const turn = await vi.waitUntil(() => host.turns[earlier], { timeout: 60_000, interval: 5 });
      return Object.assign(turn, { turnId, place: checkout(host.sandbox, turn.context.cwd) });
    }

    /** Runs a turn that does `edit`, and waits for the checkpoint after it. */
    async function work(text: string, edit: (place: Checkout) => unknown) {
      const turn = await begin(text);
      edit(turn.place);
      turn.end("Done.");
      await chat.ended(turn.turnId);
      await host.client.request("x-hostler/changes", { channel: `${chat.uri}/changeset/turn/${turn.turnId}` });
      return turn.place;
    }
    return { chat, begin, work };
  }
  return { host, repo, open };
}
