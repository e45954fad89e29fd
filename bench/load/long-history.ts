// A tree of sessions streams more than the host's heap could hold, and is opened after a restart.
import assert from "node:assert/strict";
import { type Client, listSessions, queueMessage, userMessage } from "../../src/client/index.ts";
import type { Sandbox } from "../../test/support/host/sandbox.ts";
import { connectTo, openSession } from "./clients.ts";
import { HostProcess, promptFor } from "./host-process.ts";

const CHILDREN = 2;

export interface Size {
  items: number;
  megabytes: number;
  itemsPerTurn: number;
  heapMegabytes: number;
}

/** Throws unless the host stays up, serves each chat's newest turns first, and pages back through every item. */
export async function longHistory(sandbox: Sandbox, { items, megabytes, itemsPerTurn, heapMegabytes }: Size) {
  const turns = Math.ceil(items / itemsPerTurn / (CHILDREN + 1));
  const work = { items: itemsPerTurn, itemBytes: Math.ceil((megabytes * 1e6) / items) };
  const withHost = async <Result>(use: (client: Client) => Promise<Result>) => {
    const host = await HostProcess.start(sandbox, { heapMegabytes });
    const client = await connectTo(host.address);
    try {
      const result = await use(client);
      assert.deepEqual(host.errors(), []);
      return { result, figures: await host.figures() };
    } finally {
      client.close();
      await host.stop("SIGKILL");
    }
  };

  const streamed = await withHost(async (client) => {
    const chats = await growTree(client, sandbox.folder());
    for (let turn = 1; turn <= turns; turn++) {
      await Promise.all(chats.map((chat) => runTurn(client, chat, promptFor(work, `Turn ${turn}`))));
    }
    return chats;
  });
  const opened = await withHost(async (client) => {
    const found = [];
    for (const chat of streamed.result) found.push(await readBack(client, chat, turns));
    return found;
  });
  for (const chat of opened.result) assert.equal(chat.items, turns * itemsPerTurn);
  return { streamed: streamed.figures, opened: opened.figures, chats: opened.result };
}

async function growTree(client: Client, folder: string): Promise<string[]> {
  const { chat } = await openSession(client, folder);
  const child: [string, object] = ["create_session", { prompt: "Stand by.", notify: false }];
  chat.close();
  await runTurn(client, chat.uri, promptFor({ calls: Array(CHILDREN).fill(child) }));
  const chats: string[] = [];
  for await (const { defaultChat } of listSessions(client)) chats.push(defaultChat!);
  return chats;
}

/** Follows only this turn, so that the client does not hold the history either. */
async function runTurn(client: Client, uri: string, text: string): Promise<void> {
  const chat = await client.subscribe("chat", uri, { view: { turns: 1 } });
  await queueMessage(client, uri, userMessage(text));
  const turn = await chat.until(({ turns }) => turns.find(({ message }) => message.text === text));
  assert.equal(turn.state, "complete");
  chat.close();
}

async function readBack(client: Client, uri: string, newest: number) {
  const startMs = performance.now();
  const chat = await client.subscribe("chat", uri);
  const openMs = Math.round(performance.now() - startMs);
  const firstPage = chat.state.turns.length;
  assert.match(chat.state.turns.at(-1)!.message.text, new RegExp(`^Turn ${newest}\n`));
  while (chat.state.turnsNextCursor) {
    await client.request("fetchTurns", { channel: uri, cursor: chat.state.turnsNextCursor });
  }
  const parts = chat.state.turns.flatMap(({ responseParts }) => responseParts);
  const items = parts.filter((part) => part.kind === "toolCall" && part.toolCall.toolName === "read").length;
  chat.close();
  return { openMs, firstPage, turns: chat.state.turns.length, items };
}
