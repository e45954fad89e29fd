import { WebSocket } from "ws";
import { ConnectionError } from "./errors.ts";
import type { OpenSocket } from "./socket.ts";

const MAX_REFUSAL_LENGTH = 500;
const CLOSE_TIMEOUT_MS = 1000;

export const openSocket: OpenSocket = (url, token, events) => {
  const socket = new WebSocket(url, {
    headers: token === undefined ? {} : { authorization: `Bearer ${token}` },
    perMessageDeflate: false,
    maxPayload: 0, // a snapshot is as long as its chat
  });
  socket.on("open", () => events.onOpen());
  socket.on("message", (data: Buffer) => events.onMessage(data.toString()));
  socket.on("close", () => events.onClose(new ConnectionError(`The host at ${url.origin} closed the connection.`)));
  socket.on("error", (cause: NodeJS.ErrnoException) => {
    const message = `Cannot reach a host at ${url.origin} (${cause.code ?? cause.message}).`;
    events.onClose(new ConnectionError(message, { cause }));
  });
  socket.on("unexpected-response", (_request, response) => {
    const status = response.statusCode;
    let body = "";
    response.setEncoding("utf8");
    response.on("data", (chunk: string) => (body = (body + chunk).slice(0, MAX_REFUSAL_LENGTH)));
    response.on("close", () => {
      const isRefusal = status === 401 || status === 403;
      const reason = isRefusal ? body.trim().split("\n")[0] : undefined;
      const fallback = `${url.origin} refused the connection with HTTP ${status}. Check the URL and the token.`;
      events.onClose(new ConnectionError(reason || fallback, { status }));
    });
  });
  return {
    send: (text) => socket.send(text),
    close() {
      socket.close();
      // A dead peer never answers the closing handshake, which would keep the process alive.
      setTimeout(() => socket.terminate(), CLOSE_TIMEOUT_MS).unref();
    },
  };
};
