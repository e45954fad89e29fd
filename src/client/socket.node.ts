import { WebSocket } from "ws";
import { ConnectionError } from "./errors.ts";
import type { OpenSocket } from "./socket.ts";

const MAX_REFUSAL_LENGTH = 500;
const CLOSE_TIMEOUT_MS = 1000;
/** The statuses with which a host says why. */
const REFUSALS = new Set<number | undefined>([401, 403, 429, 503]);
const UNKNOWN_ISSUER = /SELF_SIGNED|UNABLE_TO_(GET_ISSUER|VERIFY)/;

export const openSocket: OpenSocket = (url, token, events) => {
  const socket = new WebSocket(url, {
    headers: token === undefined ? {} : { authorization: `Bearer ${token}` },
    perMessageDeflate: false,
    maxPayload: 0, // a snapshot is as long as its chat
  });
  socket.on("open", () => events.onOpen());
  socket.on("message", (data: Buffer) => events.onMessage(data.toString()));
  socket.on("close", (_code, reason) =>
    events.onClose(new ConnectionError(`The host at ${url.origin} closed the connection. ${reason.toString()}`.trim())),
  );
  socket.on("error", (cause: NodeJS.ErrnoException) => {
    const advice = UNKNOWN_ISSUER.test(cause.code ?? "") ? " To trust its certificate, set NODE_EXTRA_CA_CERTS." : "";
    const message = `Cannot reach a host at ${url.origin} (${cause.code ?? cause.message}).${advice}`;
    events.onClose(new ConnectionError(message, { cause }));
  });
  socket.on("unexpected-response", (_request, response) => {
    const status = response.statusCode;
    let body = "";
    response.setEncoding("utf8");
    response.on("data", (chunk: string) => (body = (body + chunk).slice(0, MAX_REFUSAL_LENGTH)));
    response.on("close", () => {
      const isRefusal = REFUSALS.has(status);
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
