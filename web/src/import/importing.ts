// The import that is under way. It is kept outside the page, so that it goes on while the person looks at another.
import {
  type Client,
  ConnectionError,
  type Importable,
  type ImportResult,
  messageOf,
  ProtocolError,
} from "hostler/client";
import { Store } from "../ui/store.ts";

export type Outcome = { item: Importable } & (ImportResult | { error: string });

export interface Progress {
  total: number;
  outcomes: Outcome[];
  /** Absent once it has ended. */
  current?: Importable;
  stop: () => void;
}

export const progress = new Store<Progress | undefined>(undefined);

export const isDue = ({ state }: Importable): boolean => state === "new" || state === "grown";

export async function importAll(client: Client, items: Importable[]): Promise<void> {
  const outcomes: Outcome[] = [];
  const stopping = new AbortController();
  const report = (current?: Importable) =>
    progress.set({ total: items.length, outcomes, current, stop: () => stopping.abort() });
  for (const item of items) {
    if (stopping.signal.aborted) break;
    report(item);
    try {
      outcomes.push({ item, ...(await importOne(client, item)) });
    } catch (error) {
      outcomes.push({ item, error: messageOf(error) });
      // The host's refusal is about one file. Anything else would fail the rest too.
      if (!(error instanceof ProtocolError)) break;
    }
  }
  report();
}

/** It waits out a lost link, since importing again adds only what is missing. */
async function importOne(client: Client, { provider, file }: Importable): Promise<ImportResult> {
  for (;;) {
    try {
      return await client.request("x-hostler/import", { provider, file });
    } catch (error) {
      if (!(error instanceof ConnectionError) || client.status === "closed") throw error;
    }
  }
}
