// Reaching the turns that lie before those which are loaded.
import { type Client, type Subscription, turnsOf } from "hostler/client";

type Chat = Subscription<"chat">;

/** So many that showing a turn does not load another page, which would move it meanwhile. */
const TURNS_BEFORE = 15;

export async function loadEarlier(client: Client, chat: Chat): Promise<void> {
  const cursor = chat.state.turnsNextCursor;
  if (cursor === undefined) return;
  await client.request("fetchTurns", { channel: chat.uri, cursor });
  await chat.until(({ turnsNextCursor }) => turnsNextCursor !== cursor);
}

/** Pages back until the turn and some before it are loaded. Gives its index, or -1 if the chat has no such turn. */
export async function loadTurn(client: Client, chat: Chat, turnId: string, signal?: AbortSignal): Promise<number> {
  for (;;) {
    const index = turnsOf(chat.state).findIndex(({ id }) => id === turnId);
    if (index >= TURNS_BEFORE || chat.state.turnsNextCursor === undefined || signal?.aborted) return index;
    await loadEarlier(client, chat);
  }
}

/** Drops the turn and all after it. It does nothing if the turn has gone already. */
export async function rewindTo(client: Client, chat: Chat, turnId: string): Promise<void> {
  const index = await loadTurn(client, chat, turnId);
  if (index >= 0) await client.dispatch(chat.uri, { type: "chat/truncated", turnId: chat.state.turns[index - 1]?.id });
}
