// Clients at work on one life of the host. Each goes on until its connection breaks.
import { pathToFileURL } from "node:url";
import { ChangeOperation, changesetUri, Choice, type Client, createSession } from "../../src/client/index.ts";
import type { Subscription } from "../../src/client/index.ts";
import { TestChat, toolCalls } from "../support/host/chat.ts";
import type { Witness } from "./witness.ts";

export interface Scene {
  witness: Witness;
  folder: string;
  repository: string;
  /** The chat that each kind of person used last, in this life or an earlier one. */
  chats: Map<string, string>;
  newId(): string;
  chance(share: number): boolean;
  onAction(chat: string): void;
  /** Called when a merge or a deletion is asked for. */
  onRequest(): void;
  count(what: string): void;
}

export const PEOPLE: Record<string, (client: Client, scene: Scene) => Promise<void>> = {
  async stream(client, scene) {
    const chat = await usualChat(client, scene, "stream");
    for (;;) {
      for (const text of [job(scene, "stream"), job(scene, "stream")]) {
        await chat.queue(text);
        scene.witness.acknowledge(chat.uri, text);
      }
      await chat.idle();
    }
  },

  async approve(client, scene) {
    const chat = await usualChat(client, scene, "approve", { permissionLevel: "ask" });
    for (;;) {
      const { id, turnId } = await begin(chat, scene, "command");
      const call = await chat.confirmation();
      const isAllowed = scene.chance(0.8);
      if (isAllowed) scene.witness.approved.add(id);
      await chat.confirm(call, isAllowed ? Choice.allowOnce : Choice.deny);
      scene.count("confirmations answered");
      await chat.ended(turnId);
    }
  },

  async delegate(client, scene) {
    const chat = await usualChat(client, scene, "delegate");
    client.onNotification("root/sessionAdded", ({ summary }) => {
      if (summary.title !== "Child") return;
      scene.count("children created");
      client.subscribe("chat", summary.defaultChat!).then(
        (child) => follow(child, scene),
        () => {}, // the host has been killed
      );
    });
    for (;;) {
      const turn = await chat.ended((await begin(chat, scene, "delegate")).turnId);
      const [call] = toolCalls(turn);
      if (call?.status !== "completed" || !call.success) throw new Error(`No child: ${JSON.stringify(turn)}`);
    }
  },

  /** Begins with the merges that a kill has left open, which must all go through. */
  async merge(client, scene) {
    for (const [id, { isDone }] of scene.witness.merges) if (!isDone) await merge(client, scene, id);
    for (;;) {
      const chat = await newChat(client, scene, scene.repository, { isolation: "worktree" });
      const { id, turnId } = await begin(chat, scene, "edit");
      await chat.ended(turnId);
      scene.witness.merges.set(id, { chat: chat.uri, session: chat.session.uri, isDone: false });
      await merge(client, scene, id);
    }
  },

  async delete(client, scene) {
    for (;;) await useAndDelete(client, scene);
  },
};

export async function useAndDelete(client: Client, scene: Scene): Promise<void> {
  const word = `${scene.newId()}doomed`;
  const { session, chat } = await createSession(client, {
    provider: "jobs",
    workingDirectories: [pathToFileURL(scene.folder).href],
  });
  await new TestChat(client, session, chat).send(`job stream ${word}`);
  scene.onRequest();
  await client.request("disposeSession", { channel: session.uri });
  scene.witness.deletedWords.push(word);
  scene.count("deletions");
}

export async function merge(client: Client, scene: Scene, id: string): Promise<void> {
  const planned = scene.witness.merges.get(id)!;
  const channel = changesetUri(planned.chat, { kind: "session" });
  scene.onRequest();
  await client.request("invokeChangesetOperation", { channel, operationId: ChangeOperation.merge });
  planned.isDone = true;
  scene.count("merges");
  await client.dispatch(planned.session, { type: "session/isArchivedChanged", isArchived: true });
}

const job = (scene: Scene, kind: string): string => `job ${kind} ${scene.newId()}`;

async function begin(chat: TestChat, scene: Scene, kind: string) {
  const text = job(scene, kind);
  await chat.idle();
  // Queued, since a notice may start a turn at any moment.
  await chat.queue(text);
  scene.witness.acknowledge(chat.uri, text);
  const turnId = await chat.feed.until(
    ({ activeTurn, turns }) => [activeTurn, ...turns].find((turn) => turn?.message.text === text)?.id,
  );
  return { id: text.split(" ").at(-1)!, turnId };
}

async function usualChat(client: Client, scene: Scene, person: string, config = {}): Promise<TestChat> {
  const known = scene.chats.get(person);
  if (known && scene.chance(0.8)) {
    const chat = await TestChat.attach(client, known);
    follow(chat.feed, scene);
    return chat;
  }
  const chat = await newChat(client, scene, scene.folder, config);
  scene.chats.set(person, chat.uri);
  return chat;
}

async function newChat(client: Client, scene: Scene, folder: string, config: object): Promise<TestChat> {
  const { session, chat } = await createSession(client, {
    provider: "jobs",
    workingDirectories: [pathToFileURL(folder).href],
    config: { permissionLevel: "full", ...config },
  });
  follow(chat, scene);
  return new TestChat(client, session, chat);
}

function follow(chat: Subscription<"chat">, { witness, onAction }: Scene): void {
  const look = () => {
    witness.seen.set(chat.uri, chat.state);
    onAction(chat.uri);
  };
  chat.onAction(look);
  look();
}
