import type { Client, ConnectionStatus } from "hostler/client";
import { createContext, use, useCallback, useSyncExternalStore } from "react";
import { NeedList } from "./need-list.ts";
import { SessionList } from "./session-list.ts";
import { Channels } from "./shared-channels.ts";

/** A connection to the host, and the copies of its state that all views share. */
export interface Connection {
  client: Client;
  channels: Channels;
  sessions: SessionList;
  needs: NeedList;
}

export function shareClient(client: Client): Connection {
  const channels = new Channels(client);
  const sessions = new SessionList(client);
  return { client, channels, sessions, needs: new NeedList(sessions, channels) };
}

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
