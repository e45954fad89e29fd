// What differs between Node and a browser. The package's `#socket` import picks the implementation.
import type { ConnectionError } from "./errors.ts";

export interface SocketEvents {
  onOpen(): void;
  onMessage(text: string): void;
  /** Also when it never opened. The first call tells the cause. */
  onClose(error: ConnectionError): void;
}

export interface Socket {
  send(text: string): void;
  close(): void;
}

export type OpenSocket = (url: URL, token: string | undefined, events: SocketEvents) => Socket;
