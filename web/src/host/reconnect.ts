import type { Client } from "hostler/client";

/** Notifications are not replayed, so what they describe must be asked for again. */
export const onReconnect = (client: Client, listener: () => void): (() => void) =>
  client.onStatus((status) => status === "connected" && listener());
