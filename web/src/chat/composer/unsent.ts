// Messages that the host has not yet acknowledged. The client resends them after a lost link, and this store after a
// reload. Each keeps its id, which the host takes only once, so sending one again is always safe.
import { type Client, messageOf, newId, type PendingKind, ProtocolError } from "hostler/client";
import { useEffect } from "react";
import { useClient, useConnectionStatus } from "../../host/connection.ts";
import { readStored, useStored, writeStored } from "../../ui/stored.ts";
import { toast } from "../../ui/toast.tsx";
import { type Draft, messageFrom } from "./draft.ts";
import { forgetFiles } from "./kept-files.ts";

export interface Unsent {
  id: string;
  chat: string;
  kind: PendingKind;
  draft: Draft;
  writtenMs: number;
  /** Why it waits for the person to send it again. */
  problem?: string;
}

const KEY = "unsent";
const NONE: Unsent[] = [];
/** An agent should not suddenly act on words that their writer has forgotten. */
const STALE_MS = 60 * 60_000;

const underWay = new Set<string>();
/** Reading files takes time, and must not let a later message overtake. */
let preparing: Promise<unknown> = Promise.resolve();

const stored = (): Unsent[] => readStored<Unsent[]>(KEY) ?? NONE;

function replace(id: string, change: (old: Unsent) => Unsent | []): void {
  writeStored(
    KEY,
    stored().flatMap((each) => (each.id === id ? change(each) : each)),
  );
}

export const useUnsent = (): Unsent[] => useStored(KEY, NONE)[0];

export const withdraw = ({ id }: Unsent): void => replace(id, () => []);

function discard(unsent: Unsent): void {
  withdraw(unsent);
  forgetFiles(unsent.draft.attachments);
}

export function send(client: Client, chat: string, kind: PendingKind, draft: Draft): void {
  const unsent = { id: newId(), chat, kind, draft, writtenMs: Date.now() };
  writeStored(KEY, [...stored(), unsent]);
  void deliver(client, unsent);
}

export function sendAgain(client: Client, unsent: Unsent): void {
  replace(unsent.id, (old) => ({ ...old, problem: undefined, writtenMs: Date.now() }));
  void deliver(client, unsent);
}

/** Takes over what a page that has since closed could not send. */
export function useLeftovers(): void {
  const client = useClient();
  const status = useConnectionStatus();
  useEffect(() => {
    if (status === "connected") sendLeftovers(client);
  }, [client, status]);
}

function sendLeftovers(client: Client): void {
  for (const unsent of stored()) {
    if (unsent.problem || underWay.has(unsent.id)) continue;
    if (Date.now() - unsent.writtenMs < STALE_MS) void deliver(client, unsent);
    else replace(unsent.id, (old) => ({ ...old, problem: "It was written over an hour ago." }));
  }
}

/** Never rejects. */
async function deliver(client: Client, unsent: Unsent): Promise<void> {
  const { id, chat, kind, draft } = unsent;
  underWay.add(id);
  const prepared = preparing.then(() => messageFrom(draft));
  preparing = prepared.catch(() => {});
  try {
    await client.dispatch(chat, { type: "chat/pendingMessageSet", kind, id, message: await prepared });
    discard(unsent);
  } catch (error) {
    // After a new sign-in, another client sends it.
    if (client.status === "closed") return;
    if (!(error instanceof ProtocolError)) return replace(id, (old) => ({ ...old, problem: messageOf(error) }));
    toast(`A message was not sent, since its chat has been deleted: ${draft.text.slice(0, 200)}`, { tone: "danger" });
    discard(unsent);
  } finally {
    underWay.delete(id);
  }
}
