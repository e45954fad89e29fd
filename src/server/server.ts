import { once } from "node:events";
import {
  createServer,
  type IncomingMessage,
  type Server as HttpServer,
  type ServerResponse,
  STATUS_CODES,
} from "node:http";
import type { AddressInfo } from "node:net";
import type { Duplex } from "node:stream";
import { WebSocketServer } from "ws";
import { MAX_FRAME_BYTES } from "../protocol/sizes.ts";
import type { Access, Principal } from "./access.ts";
import { Clients } from "./clients.ts";
import { Connection } from "./connection.ts";
import type { Hub } from "./hub.ts";
import type { Services } from "./methods/handlers.ts";

const GOING_AWAY = 1001;
const FAREWELL_MS = 500;

const FOREIGN_HOST = "The Host header does not name this machine.";
const NO_TOKEN = "The token is missing or wrong. Send it as ?tkn= or as a bearer header.";
const AGENT_TOKEN =
  "This command runs inside an agent, which reaches Hostler through its host tools. Only a person can use the CLI.";

/** One port: AHP over WebSocket, MCP at /mcp, and /healthz. */
export class Server {
  readonly #services: Services;
  readonly #access: Access;
  readonly #clients: Clients;
  readonly #http: HttpServer;
  readonly #sockets = new WebSocketServer({ noServer: true, maxPayload: MAX_FRAME_BYTES });

  constructor(services: Services, access: Access, hub: Hub) {
    this.#services = services;
    this.#access = access;
    this.#clients = new Clients(services.host, hub);
    this.#http = createServer((request, response) => {
      this.#serve(request, response).catch((error: unknown) => {
        services.host.log.error({ err: error }, "an HTTP request failed");
        response.destroy();
      });
    });
    this.#http.on("upgrade", (request, socket, head) => this.#upgrade(request, socket, head));
  }

  async listen(port: number, address: string): Promise<AddressInfo> {
    await once(this.#http.listen(port, address), "listening");
    return this.#http.address() as AddressInfo;
  }

  async close(): Promise<void> {
    this.#clients.close();
    const closed = new Promise((resolve) => this.#http.close(resolve));
    this.#http.closeAllConnections();
    for (const socket of this.#sockets.clients) socket.close(GOING_AWAY);
    const timer = setTimeout(() => this.#sockets.clients.forEach((socket) => socket.terminate()), FAREWELL_MS);
    await closed;
    clearTimeout(timer);
  }

  async #serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const reply = (status: number, text: string) =>
      void response.writeHead(status, { "content-type": "text/plain" }).end(`${text}\n`);
    if (!this.#access.isOwnHost(request)) return reply(403, FOREIGN_HOST);
    const { path, principal } = this.#read(request);
    if (path === "/healthz") return reply(200, "ok");
    if (!principal) return reply(403, NO_TOKEN);
    if (path !== "/mcp") return reply(404, "Connect to / with a WebSocket to speak the Agent Host Protocol.");
    if (principal.kind !== "chat") return reply(403, "/mcp takes the token that the host gives to one chat's agent.");
    const { serveMcp } = await import("./mcp.ts");
    await serveMcp(request, response, principal);
  }

  #upgrade(request: IncomingMessage, socket: Duplex, head: Buffer): void {
    const refusal = this.#refuseUpgrade(request);
    if (!refusal) {
      return this.#sockets.handleUpgrade(
        request,
        socket,
        head,
        (webSocket) => new Connection(webSocket, request.headers.host ?? "", this.#services, this.#clients),
      );
    }
    const headers = `Connection: close\r\nContent-Type: text/plain\r\nContent-Length: ${Buffer.byteLength(refusal)}`;
    socket.on("error", () => socket.destroy());
    socket.end(`HTTP/1.1 403 ${STATUS_CODES[403]}\r\n${headers}\r\n\r\n${refusal}`, () => socket.destroy());
  }

  /** The reason, if there is one. */
  #refuseUpgrade(request: IncomingMessage): string | undefined {
    if (!this.#access.isOwnHost(request)) return FOREIGN_HOST;
    const { principal } = this.#read(request);
    if (!principal) return NO_TOKEN;
    return principal.kind === "person" ? undefined : AGENT_TOKEN;
  }

  #read(request: IncomingMessage): { path: string; principal: Principal | undefined } {
    const [path = "/", query] = (request.url ?? "/").split("?");
    return { path, principal: this.#access.identify(request, new URLSearchParams(query)) };
  }
}
