import { subprotocolsFor } from "../protocol/subprotocols.ts";
import { ConnectionError } from "./errors.ts";
import type { OpenSocket } from "./socket.ts";

export const openSocket: OpenSocket = (url, token, events) => {
  const socket = new WebSocket(url, token === undefined ? [] : subprotocolsFor(token));
  let hasOpened = false;
  socket.addEventListener("open", () => {
    hasOpened = true;
    events.onOpen();
  });
  socket.addEventListener("message", ({ data }) => events.onMessage(String(data)));
  socket.addEventListener("close", ({ reason }) => {
    const lost = new ConnectionError(reason || `No connection to ${url.origin}. Check that the host runs.`);
    if (hasOpened) return events.onClose(lost);
    void isRefused(url, token).then((refused) =>
      events.onClose(refused ? new ConnectionError("The host does not accept this token.", { status: 401 }) : lost),
    );
  });
  return socket;
};

/** A browser does not tell why a WebSocket failed to open. */
async function isRefused({ origin, searchParams }: URL, token: string | undefined): Promise<boolean> {
  const headers = { authorization: `Bearer ${token ?? searchParams.get("tkn") ?? ""}` };
  const response = await fetch(`${origin.replace(/^ws/, "http")}/auth`, { headers }).catch(() => undefined);
  return response?.status === 401;
}
