// A wait here for a chat elsewhere. Like the wait, it is not stored. It goes by mail, so as not to overtake the work.
import { randomUUID } from "node:crypto";
import type { Ending } from "../../host/delegation/errands-route.ts";
import { runningTurn } from "../../host/turns.ts";
import type { ChatId } from "../../protocol/identity.ts";
import type { Chat } from "../../store/records.ts";
import type { Fleet } from "../fleet.ts";
import { FINISHED, UNWATCH, WATCH, type Watch } from "./letters.ts";

interface Asked {
  machine: string;
  watch: Watch;
  hear: (ending: Ending) => void;
}

export class Watching {
  readonly #fleet: Fleet;
  readonly #asked = new Map<string, Asked>();

  constructor(fleet: Fleet) {
    const { carrier, host } = fleet;
    this.#fleet = fleet;
    carrier.mail.on(FINISHED, { receive: ({ id, ending }, from) => this.#answer(id, ending, from) });
    // It may have started afresh.
    carrier.presence.onChange((back, isReachable) => {
      for (const { machine, watch } of this.#asked.values()) {
        if (isReachable && machine === back) host.ledger.guarded(() => carrier.mail.post(machine, WATCH, watch));
      }
    });
  }

  watch(caller: Chat, target: ChatId, machine: string, hear: Asked["hear"]): () => void {
    const { carrier, host } = this.#fleet;
    const watch = { id: randomUUID(), caller: caller.id, chat: target, task: runningTurn(caller).cause.task };
    carrier.mail.post(machine, WATCH, watch);
    host.ledger.afterCommit(() => this.#asked.set(watch.id, { machine, watch, hear }));
    return () => {
      if (this.#asked.delete(watch.id)) host.ledger.guarded(() => carrier.mail.post(machine, UNWATCH, watch.id));
    };
  }

  refused({ id }: Watch, by: string, reason: string): void {
    this.#answer(id, failure(reason), by);
  }

  /** Ends the caller's waits for that chat with an error. Returns whether there were any. */
  fail(caller: ChatId, chat: ChatId, error: string): boolean {
    const waits = [...this.#asked.values()].filter(({ watch }) => watch.caller === caller && watch.chat === chat);
    for (const { watch, machine } of waits) this.#answer(watch.id, failure(error), machine);
    return waits.length > 0;
  }

  #answer(id: string, ending: Ending, from: string): void {
    const asked = this.#asked.get(id);
    if (asked?.machine !== from) return;
    this.#fleet.host.ledger.afterCommit(() => this.#asked.delete(id));
    asked.hear(ending);
  }
}

const failure = (error: string): Ending => ({ phase: "failed", text: "", error, earlierFailures: 0 });
