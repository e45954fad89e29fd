import type { Client, ConnectionStatus } from "hostler/client";
import { createContext, use, useCallback, useSyncExternalStore } from "react";
import { Channels } from "./shared-channels.ts";
import { SessionList } from "./session-list.ts";

/** A connection to the host, and the copies of its state that all views share. */
export interface Connection {
  client: Client;
  channels: Channels;
  sessions: SessionList;
}

export const shareClient = (client: Client): Connection => ({
  client,
  channels: new Channels(client),
  sessions: new SessionList(client),
});

export const ConnectionContext = createContext<Connection | undefined>(undefined);

export function useConnection(): Connection {
  const connection = use(ConnectionContext);
  if (!connection) throw new Error("This view was mounted before the host was reached.");
  return connection;
}

export const useClient = (): Client => useConnection().client;

export function useConnectionStatus(): ConnectionStatus {
  const client = useClient();
  const subscribe = useCallback((listener: () => void) => client.onStatus(listener), [client]);
  return useSyncExternalStore(subscribe, () => client.status);
}
