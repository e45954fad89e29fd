import type { Envelope } from "../protocol/actions.ts";
import type { RootNotifications } from "../protocol/messages.ts";

export type RootNotification = {
  [Method in keyof RootNotifications]: { method: Method; params: RootNotifications[Method] };
}[keyof RootNotifications];

export type Broadcast =
  /** With `only`, for that client alone. Otherwise for the channel's subscribers, and the client that sent it. */
  | { kind: "action"; envelope: Envelope<unknown>; only?: string }
  | ({ kind: "notification" } & RootNotification)
  | { kind: "closed"; channel: string };

/** Whoever is listening to the host. */
export interface Audience {
  /** Called once for each commit, after it. */
  send(broadcasts: Broadcast[]): void;
  /** The lowest `delivery.maxLatencyMs` among the channel's subscribers. */
  maxLatencyMs(channel: string): number | undefined;
  /** How much is still on its way to the slowest of the channel's subscribers. */
  unreadBytes(channel: string): number;
  hasSubscribers(channel: string): boolean;
  isConnected(clientId: string): boolean;
}
