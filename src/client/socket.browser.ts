import { ConnectionError } from "./errors.ts";
import type { OpenSocket } from "./socket.ts";

export const openSocket: OpenSocket = (url, token, events) => {
  // A browser cannot set headers on a WebSocket.
  const address = new URL(url);
  if (token !== undefined) address.searchParams.set("tkn", token);
  const socket = new WebSocket(address);
  socket.addEventListener("open", () => events.onOpen());
  socket.addEventListener("message", ({ data }) => events.onMessage(String(data)));
  socket.addEventListener("close", () =>
    events.onClose(new ConnectionError(`No connection to ${url.origin}. Check that the host runs, and the token.`)),
  );
  return socket;
};
