// Fills a data folder through the protocol, kills its host in mid-turn, and returns what clients were shown.
import { randomUUID } from "node:crypto";
import { mkdirSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { connectTo, openSession } from "../../bench/load/clients.ts";
import { HostProcess, promptFor } from "../../bench/load/host-process.ts";
import { Choice, type Client, createSession, listSessions, replyText } from "../../src/client/index.ts";
import { TestChat } from "../support/host/chat.ts";
import type { Sandbox } from "../support/host/sandbox.ts";
import { populateLater, readLater } from "./later-formats.ts";

/** Said in the session "Talk" and nowhere else. */
export const TALK_WORD = "marzipan";

export type Shown = Awaited<ReturnType<typeof readAll>> & { running: { chat: string; said: string }; later?: object };

/** `build` is that of the release with format 1. The default is this checkout's. */
export async function populate(sandbox: Sandbox, build?: string): Promise<Shown> {
  const host = await HostProcess.start(sandbox, { build });
  const client = await connectTo(host.address);
  const [folder, repository] = [join(sandbox.root, "folder"), join(sandbox.root, "repository")];
  mkdirSync(folder);
  renameSync(sandbox.project(), repository);
  const open = async (place = folder) => {
    const { session, chat } = await openSession(client, place);
    return new TestChat(client, session, chat);
  };
  try {
    await client.request("x-hostler/trust", { folder, trusted: true });
    await talk(await open());
    await delegate(await open());
    await workInWorktree(await open(repository));
    await confirm(client, folder);
    if (!build) await populateLater({ ...host.address, client }, folder);

    const running = await open();
    await running.start(promptFor({ deltas: 2, pauseMs: 600_000 }, "Running"));
    await running.queue("Waiting in the queue");
    const said = await running.feed.until(({ activeTurn }) => replyText(activeTurn!));
    const later = build ? undefined : await readLater(client, TALK_WORD);
    return { ...(await readAll(client)), later, running: { chat: running.uri, said } };
  } finally {
    await host.stop("SIGKILL");
    client.close();
  }
}

async function talk(chat: TestChat): Promise<void> {
  const { client, session } = chat;
  const first = await chat.send(promptFor({ items: 2, deltas: 5 }, `Talk of ${TALK_WORD}, naïve 日本語 🐴 \0 \ud800`));
  const data = Buffer.alloc(70_000, "attached ").toString("base64");
  await chat.send(promptFor({ items: 1, itemBytes: 70_000 }));
  await chat.send("Attached", {
    attachments: [{ type: "embeddedResource", label: "notes.txt", contentType: "text/plain", data }],
  });
  await chat.send(promptFor({ calls: [["no_such_tool", {}]] }, "Fails"));
  for (const kind of ["fork", "sideChat"] as const) {
    await (await chat.createPeer({ kind, chat: chat.uri, turnId: first.id })).send(promptFor({ deltas: 2 }, kind));
  }
  await chat.start(promptFor({ deltas: 1000, pauseMs: 20 }, "Cancelled"));
  await chat.queue("Held by the cancel");
  await chat.cancel();
  await client.dispatch(session.uri, { type: "session/titleChanged", title: "Talk" });
  const annotation = {
    id: randomUUID(),
    origin: { session: session.uri },
    resource: pathToFileURL(join(chat.folder, "a.txt")).href,
    resolved: false,
    entries: [{ id: "e", text: "Why?" }],
  };
  await client.dispatch(`${session.uri}/annotations`, { type: "annotations/set", annotation });
}

async function delegate(chat: TestChat): Promise<void> {
  const prompt = promptFor({ deltas: 3 }, "Child");
  const calls: [string, object][] = [
    ["create_session", { prompt, title: "Child", wait: true }],
    ["create_chat", { prompt, title: "Peer" }],
  ];
  await chat.send(promptFor({ calls, deltas: 2 }, "Delegate"), { terms: { limits: { tokens: 100_000 } } });
  await chat.feed.until(({ turns }) => turns.length === 2);
}

async function workInWorktree(chat: TestChat): Promise<void> {
  const { client, session } = chat;
  await client.dispatch(session.uri, { type: "session/configChanged", config: { isolation: "worktree" } });
  await chat.send(promptFor({ deltas: 2 }, "Worktree"));
  writeFileSync(join(chat.folder, "new.txt"), "new\n");
  await chat.send(promptFor({ deltas: 2 }));
  await client.dispatch(session.uri, { type: "session/isArchivedChanged", isArchived: true });
  await session.until(({ _meta }) => _meta?.["hostler.savedWork"]);
}

async function confirm(client: Client, folder: string): Promise<void> {
  const { session, chat } = await createSession(client, {
    provider: "demo",
    workingDirectories: [pathToFileURL(folder).href],
  });
  for (const choice of [Choice.deny, Choice.allowOnce]) {
    await new TestChat(client, session, chat).sendAnswering("confirm", {}, () => choice);
  }
}

/** All that a client can read of the sessions, but for a running turn. */
export async function readAll(client: Client) {
  const stateOf = async (channel: string): Promise<any> =>
    (await client.request("subscribe", { channel })).snapshot.state;
  const sessions: Record<string, object> = {};
  const chats: Record<string, any> = {};
  for await (const { resource, title, provider, createdAt, workingDirectories, _meta } of listSessions(client)) {
    const { config, chats: summaries } = await stateOf(resource);
    const { annotations } = await stateOf(`${resource}/annotations`);
    sessions[resource] = { title, provider, createdAt, workingDirectories, _meta, config: config.values, annotations };
    for (const { resource: uri } of summaries) {
      const { title, origin, turns, queuedMessages } = await stateOf(uri);
      const found = turns.length > 0 ? await client.request("x-hostler/task", { target: uri }) : undefined;
      const task = found && { state: found.state, limits: found.limits, spending: found.spending };
      chats[uri] = { title, origin, turns, queuedMessages, task };
    }
  }
  const contents: Record<string, string> = {};
  for (const uri of JSON.stringify(chats).match(/hostler-content:[^"]+/g) ?? []) {
    contents[uri] = (await client.request("resourceRead", { uri })).data;
  }
  return { sessions, chats, contents };
}
