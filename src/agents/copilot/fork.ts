import type { CopilotClient } from "@github/copilot-sdk";
import { AgentError } from "../agent.ts";

/** Copies a session through the event `checkpoint`, and returns the copy's id. Events keep their ids in the copy. */
export async function forkThrough(client: CopilotClient, sessionId: string, checkpoint: string): Promise<string> {
  // The runtime leaves out the event that it is given, so it is given the next one.
  const toEventId = await eventAfter(client, sessionId, checkpoint);
  const fork = await client.rpc.sessions.fork({ sessionId, toEventId });
  return fork.sessionId;
}

async function eventAfter(client: CopilotClient, sessionId: string, eventId: string): Promise<string | undefined> {
  // An open session may have events that are not on disk yet.
  await client.rpc.sessions.save({ sessionId });
  let later: string | undefined;
  let cursor: string | undefined;
  do {
    const page = await client.rpc.sessions.readPersistedEvents({ sessionId, cursor, direction: "backward" });
    for (const { id } of page.events.toReversed()) {
      if (id === eventId) return later;
      later = id;
    }
    cursor = page.hasMore ? page.cursor : undefined;
  } while (cursor);
  throw new AgentError("forgotten", "Copilot no longer has that turn of the conversation.");
}
