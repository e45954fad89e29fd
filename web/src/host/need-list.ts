// All that waits for a person. A summary says whether its session has any, so only those sessions are subscribed to.
import {
  activityOf,
  type Confirmation,
  isConfirmation,
  isQuestion,
  type LimitReached,
  type Question,
  type SessionSummary,
  Status,
} from "hostler/client";
import { limitOf } from "../sessions/facts.ts";
import { Store } from "../ui/store.ts";
import type { SessionList } from "./session-list.ts";
import type { Channels } from "./shared-channels.ts";

export type Waiting = { key: string; session: SessionSummary } & (
  { kind: "need"; need: Confirmation | Question } | { kind: "limit"; limit: LimitReached }
);

export class NeedList {
  /** In the order in which they appeared, so that none moves under a pointer. */
  readonly store = new Store<Waiting[]>([]);
  readonly #sessions: SessionList;
  readonly #channels: Channels;
  readonly #unsubscribers = new Map<string, () => void>();
  #needy: SessionSummary[] = [];

  constructor(sessions: SessionList, channels: Channels) {
    this.#sessions = sessions;
    this.#channels = channels;
    sessions.store.subscribe(() => this.#follow());
  }

  #follow(): void {
    const { sessions } = this.#sessions.store.get();
    this.#needy = [...sessions.values()].filter((session) => asks(session) || limitOf(session));
    for (const [uri, unsubscribe] of this.#unsubscribers) {
      if (asks(sessions.get(uri))) continue;
      unsubscribe();
      this.#unsubscribers.delete(uri);
    }
    for (const { resource } of this.#needy.filter(asks)) {
      if (this.#unsubscribers.has(resource)) continue;
      this.#unsubscribers.set(
        resource,
        this.#channels.source("session", resource).subscribe(() => this.#publish()),
      );
    }
    this.#publish();
  }

  #publish(): void {
    const before = this.store.get();
    const now = new Map(this.#needy.flatMap((session) => this.#waitingIn(session)).map((each) => [each.key, each]));
    if (before.length === 0 && now.size === 0) return;
    const order = new Set([...before.map(({ key }) => key), ...now.keys()]);
    this.store.set([...order].flatMap((key) => now.get(key) ?? []));
  }

  #waitingIn(session: SessionSummary): Waiting[] {
    const limit = limitOf(session);
    const { state } = asks(session) ? this.#channels.source("session", session.resource).get() : {};
    const waiting = (state?.inputNeeded ?? [])
      .filter((need) => isQuestion(need) || isConfirmation(need))
      .map((need): Waiting => ({ kind: "need", key: need.id, session, need }));
    return limit ? [...waiting, { kind: "limit", key: `${limit.task}:${limit.limit}`, session, limit }] : waiting;
  }
}

const asks = (session: SessionSummary | undefined): boolean => !!session && activityOf(session) === Status.inputNeeded;
