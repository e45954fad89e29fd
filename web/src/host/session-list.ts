// The summaries of all sessions: listed once, newest first, and then kept true by the host's notifications.
import { type Client, ConnectionError, type SessionSummary } from "hostler/client";
import { Store } from "../ui/store.ts";
import { onReconnect } from "./reconnect.ts";

export interface Sessions {
  sessions: ReadonlyMap<string, SessionSummary>;
  /** False while older sessions are still arriving. */
  isComplete: boolean;
  error?: Error;
}

const PAGE_SIZE = 200;
/** Views sort the whole list, so they hear of a burst of changes once. */
const PUBLISH_MS = 100;

export class SessionList {
  readonly store = new Store<Sessions>({ sessions: new Map(), isComplete: false });
  readonly #client: Client;
  readonly #sessions = new Map<string, SessionSummary>();
  /** During a listing: the sessions known to exist, and those that changed before their page came. */
  #listing?: { seen: Set<string>; moved: Set<string> };
  #isComplete = false;
  #error?: Error;
  #publishing?: ReturnType<typeof setTimeout>;

  constructor(client: Client) {
    this.#client = client;
    client.onNotification("root/sessionAdded", ({ summary }) => this.#put(summary));
    client.onNotification("root/sessionRemoved", ({ session }) => this.#remove(session));
    client.onNotification("root/sessionSummaryChanged", ({ session, changes }) => {
      if (this.#listing?.seen.has(session) === false) this.#listing.moved.add(session);
      const known = this.#sessions.get(session);
      if (known) this.#sessions.set(session, { ...known, ...changes });
      this.#publishSoon();
    });
    onReconnect(client, this.reload);
    this.reload();
  }

  readonly reload = (): void => {
    this.#error = undefined;
    this.#list().catch((error: Error) => {
      if (error instanceof ConnectionError) return;
      this.#error = error;
      this.#publish();
    });
  };

  async #list(): Promise<void> {
    const listing = (this.#listing = { seen: new Set<string>(), moved: new Set<string>() });
    await this.#readPages(() => true);
    // A session that changes moves to the front, where the pages have already been read.
    await this.#readPages(() => listing.moved.size > 0);
    if (this.#listing !== listing) return;
    for (const uri of this.#sessions.keys()) if (!listing.seen.has(uri)) this.#sessions.delete(uri);
    this.#listing = undefined;
    this.#isComplete = true;
    this.#publish();
  }

  async #readPages(isWanted: () => boolean): Promise<void> {
    let cursor: string | undefined;
    while (isWanted()) {
      const page = await this.#client.request("listSessions", { limit: PAGE_SIZE, cursor });
      for (const summary of page.items) this.#put(summary);
      if (cursor === undefined) this.#publish();
      cursor = page.nextCursor;
      if (cursor === undefined) return;
    }
  }

  #put(summary: SessionSummary): void {
    this.#sessions.set(summary.resource, summary);
    this.#listing?.seen.add(summary.resource);
    this.#listing?.moved.delete(summary.resource);
    this.#publishSoon();
  }

  #remove(uri: string): void {
    this.#sessions.delete(uri);
    this.#listing?.moved.delete(uri);
    this.#publishSoon();
  }

  #publishSoon(): void {
    this.#publishing ??= setTimeout(() => this.#publish(), PUBLISH_MS);
  }

  #publish(): void {
    clearTimeout(this.#publishing);
    this.#publishing = undefined;
    this.store.set({ sessions: new Map(this.#sessions), isComplete: this.#isComplete, error: this.#error });
  }
}
