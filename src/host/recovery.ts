import { noteUnpricedTurn } from "./delegation/spending.ts";
import type { Host } from "./host.ts";
import { absorb, startFromInbox } from "./inbox.ts";
import { failTurn, INTERRUPTED, runningTurn } from "./turns.ts";

const UNUSED_SESSION_MS = 7 * 24 * 60 * 60 * 1000;

/** Ends the turns that the last host left running, and lets queued work go on. Reads no other history. */
export function recover(host: Host): void {
  const { ledger, store, scheduler } = host;
  ledger.transact(() => {
    store.sessions.removeUnlistedBefore(host.clock.now() - UNUSED_SESSION_MS);
    for (const id of store.inbox.waitingChats()) {
      for (const delivery of store.inbox.of(id).filter(({ inFlight }) => inFlight)) {
        // Its agent may or may not have had it, so it goes into a turn that is about to be marked interrupted.
        if (ledger.chat(id).state.activeTurn) absorb(host, delivery);
        else startFromInbox(host, [delivery]);
      }
      scheduler.wake(id);
    }
    for (const id of store.turns.runningChats()) {
      const chat = ledger.chat(id);
      const { turn, cause } = runningTurn(chat);
      const error = {
        errorType: INTERRUPTED,
        message: "The host stopped during this turn. Resume it, or send a new message.",
      };
      failTurn(host, id, error, store.turns.lastActivityMs(id) ?? Date.parse(turn.startedAt));
      noteUnpricedTurn(host, chat, cause.task);
    }
    // Background work died with its process, and a chat that had some may now be finished.
    for (const id of store.chats.withBackgroundWork()) {
      for (const work of ledger.chat(id).state.backgroundWork ?? []) {
        ledger.applyToChat(id, { type: "chat/backgroundWorkRemoved", id: work.id });
      }
    }
    for (const id of store.assignments.openTakers()) scheduler.wake(id);
    for (const feature of host.features) feature.recover?.();
  });
}
