import type { ChatId } from "../protocol/identity.ts";
import { StorageError } from "../store/faults.ts";
import { noteUnpricedTurn } from "./delegation/spending.ts";
import type { Host } from "./host.ts";
import { absorb, startFromInbox } from "./inbox.ts";
import { cancelTurn, failTurn, INTERRUPTED, runningTurn } from "./turns.ts";

const UNUSED_SESSION_MS = 7 * 24 * 60 * 60 * 1000;

/** Ends the turns that the last host left running, and lets queued work go on. Reads no other history. */
export function recover(host: Host): void {
  host.store.sessions.removeUnlistedBefore(host.clock.now() - UNUSED_SESSION_MS);
  endCutOffWork(host, "The host stopped during this turn. Resume it, or send a new message.");
  for (const feature of host.features) apart(host, () => feature.recover?.());
}

/** For when no runtime is at work any more, whatever the store says. */
export function endCutOffWork(host: Host, reason: string): void {
  const { store } = host;
  const chats = new Set([
    ...store.inbox.waitingChats(),
    ...store.turns.runningChats(),
    ...store.chats.withBackgroundWork(),
    ...store.assignments.openTakers(),
  ]);
  // Together, so that the notices of one moment arrive as one turn. Else one by one, past the chat that is damaged.
  if (apart(host, () => chats.forEach((id) => endWorkOf(host, id, reason)))) return;
  const running = new Set(store.turns.runningChats());
  for (const id of new Set([...running, ...chats])) {
    // A notice from one that came earlier may have started a turn here.
    apart(host, () => (running.has(id) || !host.ledger.chat(id).state.activeTurn) && endWorkOf(host, id, reason));
  }
}

function endWorkOf(host: Host, id: ChatId, message: string): void {
  const { ledger, store } = host;
  for (const delivery of store.inbox.of(id).filter(({ inFlight }) => inFlight)) {
    // Its agent may or may not have had it, so it goes into a turn that is about to be marked interrupted.
    if (ledger.chat(id).state.activeTurn) absorb(host, delivery);
    else startFromInbox(host, [delivery]);
  }
  const chat = ledger.chat(id);
  // An outside caller has no turn to resume.
  if (chat.outside) cancelTurn(host, id);
  else if (chat.state.activeTurn) {
    const { turn, cause } = runningTurn(chat);
    const endMs = store.turns.lastActivityMs(id) ?? Date.parse(turn.startedAt);
    failTurn(host, id, { errorType: INTERRUPTED, message }, endMs);
    noteUnpricedTurn(host, chat, cause.task);
  }
  // Background work died with its process, and a chat that had some may now be finished.
  for (const work of chat.state.backgroundWork ?? []) {
    ledger.applyToChat(id, { type: "chat/backgroundWorkRemoved", id: work.id });
  }
  host.scheduler.wake(id);
}

/** A transaction whose failure, unless it is the machine's, keeps no other from being made. */
function apart(host: Host, work: () => void): boolean {
  try {
    host.ledger.transact(work);
    return true;
  } catch (error) {
    if (error instanceof StorageError) throw error;
    host.log.error({ err: error }, "some of the work that was cut off could not be ended");
    return false;
  }
}
