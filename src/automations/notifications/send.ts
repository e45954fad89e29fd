// What the ways of sending a notification share.
import type { NotificationTarget } from "../../config/notification-settings.ts";
import type { Host } from "../../host/host.ts";

export interface SendFailure {
  /** It is logged, so it holds no address, token or text of the notification. */
  problem: string;
  /** Trying again would not help. */
  isFinal?: boolean;
  retryAfterMs?: number;
}

export const targetsOf = (host: Host): Map<string, NotificationTarget> =>
  new Map(Object.entries(host.options.settings.notifications ?? {}));
