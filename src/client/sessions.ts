// The steps that most programs take with sessions.
import { sessionUri } from "../protocol/identity.ts";
import type { ParamsOf } from "../protocol/messages.ts";
import type { SessionSummary } from "../protocol/state.ts";
import type { Client } from "./client.ts";
import { newId } from "./new-id.ts";
import type { Subscription } from "./subscription.ts";

/** The host does nothing else while it reads a page. */
const PAGE_SIZE = 1000;

export interface OpenSession {
  session: Subscription<"session">;
  /** Its default chat. */
  chat: Subscription<"chat">;
}

/** Creates a session, waits until it is ready, and subscribes to it and to its default chat. */
export async function createSession(client: Client, params: ParamsOf<"createSession"> = {}): Promise<OpenSession> {
  const channel = sessionUri(newId());
  await client.request("createSession", { ...params, channel });
  const session = await client.subscribe("session", channel);
  try {
    const chat = await session.until(({ lifecycle, creationError, defaultChat }) => {
      if (lifecycle === "failed") throw new Error(creationError?.message ?? "The session could not be created.");
      return lifecycle === "ready" && defaultChat;
    });
    return { session, chat: await client.subscribe("chat", chat) };
  } catch (error) {
    session.close();
    throw error;
  }
}

/** The sessions, most recently changed first, fetched `pageSize` at a time. */
export async function* listSessions(client: Client, pageSize = PAGE_SIZE): AsyncGenerator<SessionSummary> {
  let cursor: string | undefined;
  do {
    const page = await client.request("listSessions", { limit: pageSize, cursor });
    yield* page.items;
    cursor = page.nextCursor;
  } while (cursor !== undefined);
}
