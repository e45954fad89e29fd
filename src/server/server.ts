import { once } from "node:events";
import { type IncomingMessage, type Server as HttpServer, type ServerResponse, STATUS_CODES } from "node:http";
import type { AddressInfo } from "node:net";
import type { Duplex } from "node:stream";
import { WebSocket, WebSocketServer } from "ws";
import type { Switchboard } from "../fleet/relay/switchboard.ts";
import { MAX_CONNECTIONS, MAX_FRAME_BYTES } from "../protocol/limits.ts";
import { MEGABYTE } from "../protocol/sizes.ts";
import { Clients } from "./clients.ts";
import { Connection } from "./connection.ts";
import type { Hub } from "./hub.ts";
import type { Services } from "./methods/handlers.ts";
import { HttpRefusal, refusalFor } from "./refusal.ts";
import { createRouter, reply } from "./routes.ts";
import { createSwitchboard } from "./switchboard.ts";

const GOING_AWAY = 1001;
const TOO_BIG = 1009;
const FAREWELL_MS = 500;

/** `ws` gives no reason when it closes a socket for a frame's size. */
class ExplainingSocket extends WebSocket {
  override close(code?: number, reason?: string | Buffer): void {
    super.close(code, code === TOO_BIG ? `A frame is at most ${MAX_FRAME_BYTES / MEGABYTE} MB.` : reason);
  }
}

/** AHP over WebSocket, and the HTTP routes. */
export class Server {
  readonly switchboard: Switchboard;
  readonly #services: Services;
  readonly #clients: Clients;
  readonly #route: ReturnType<typeof createRouter>;
  readonly #listeners: HttpServer[] = [];
  /** Every TCP connection, even one that is stuck in a TLS handshake. */
  readonly #links = new Set<Duplex>();
  readonly #sockets = new WebSocketServer({ noServer: true, maxPayload: MAX_FRAME_BYTES, WebSocket: ExplainingSocket });

  constructor(services: Services, hub: Hub) {
    this.#services = services;
    this.#clients = new Clients(services.host, hub);
    this.switchboard = createSwitchboard(services, this.#clients, hub);
    this.#route = createRouter(services);
  }

  async listen(listener: HttpServer, port: number, address: string): Promise<AddressInfo> {
    listener.on("connection", (link: Duplex) => {
      this.#links.add(link);
      link.on("close", () => this.#links.delete(link));
    });
    listener.on("request", (request, response) => void this.#serve(request, response));
    listener.on("upgrade", (request, socket, head) => {
      socket.on("error", () => socket.destroy());
      // So that a command that is run right after an edit finds it applied.
      void this.#services.refreshSettings().then(() => this.#upgrade(request, socket, head));
    });
    await once(listener.listen(port, address), "listening");
    listener.on("error", (error) => this.#services.host.log.error({ err: error }, "a connection was not accepted"));
    this.#listeners.push(listener);
    return listener.address() as AddressInfo;
  }

  async close(): Promise<void> {
    this.#clients.close();
    const closed = this.#listeners.map((listener) => new Promise((resolve) => listener.close(resolve)));
    for (const listener of this.#listeners) listener.closeAllConnections();
    for (const socket of this.#sockets.clients) socket.close(GOING_AWAY);
    const timer = setTimeout(() => this.#links.forEach((link) => link.destroy()), FAREWELL_MS);
    await Promise.all(closed);
    clearTimeout(timer);
  }

  async #serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    try {
      this.#services.gate.checkSite(request);
      await this.#route(request, response);
    } catch (error) {
      const { status, message } = refusalFor(error, this.#services.host.log);
      if (response.headersSent) response.destroy();
      else reply(response, status, message);
    }
  }

  #upgrade(request: IncomingMessage, socket: Duplex, head: Buffer): void {
    const { gate, host } = this.#services;
    try {
      gate.checkSite(request);
      const principal = gate.admitPerson(request);
      if (gate.guests.size >= MAX_CONNECTIONS) {
        throw new HttpRefusal(503, `The host takes at most ${MAX_CONNECTIONS} connections. Close some, and try again.`);
      }
      this.#sockets.handleUpgrade(request, socket, head, (webSocket) => {
        const caller = { address: request.headers.host ?? "", principal, stream: socket };
        const connection = new Connection(webSocket, caller, this.#services, this.#clients);
        gate.guests.add(connection);
        webSocket.on("close", () => gate.guests.delete(connection));
      });
    } catch (error) {
      const { status, message } = refusalFor(error, host.log);
      const headers = `Connection: close\r\nContent-Type: text/plain\r\nContent-Length: ${Buffer.byteLength(message)}`;
      socket.end(`HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\n${headers}\r\n\r\n${message}`, () => socket.destroy());
    }
  }
}
