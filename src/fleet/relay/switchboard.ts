// What the relay needs of the server, which is above it.
import type { Envelope } from "../../protocol/actions.ts";
import type { Method, ParamsOf, Snapshot } from "../../protocol/messages.ts";

export interface Switchboard {
  /** Connects another machine as one client. `push` gets the notifications that a socket would. */
  connect(clientId: string, push: (frame: Buffer) => void): Extension;
  /** For a channel whose state no actions lead to. Its subscribers are dropped, and reconnect to a snapshot. */
  restart(channel: string): void;
}

export interface Extension {
  subscribe(channel: string, params: ParamsOf<"subscribe">): Snapshot;
  unsubscribe(channel: string): void;
  /** The channel's actions after that one. Absent if they are not all at hand. */
  missed(channel: string, since: number): Envelope<unknown>[] | undefined;
  /** `name` is that of the client on whose behalf it asks. */
  request(
    name: string | undefined,
    method: Exclude<Method, "initialize" | "reconnect" | "ping">,
    params: object,
  ): unknown;
  close(): void;
}
