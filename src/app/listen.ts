// Opening the host's ports.
import type { X509Certificate } from "node:crypto";
import { createServer, type Server as HttpServer } from "node:http";
import { type AddressInfo, isIPv6 } from "node:net";
import { isLoopback } from "../config/loopback.ts";
import { errnoOf } from "../protocol/errors.ts";
import type { Server } from "../server/server.ts";
import type { ListenOptions } from "./listen-options.ts";

export interface Ports {
  address: string;
  certificate?: X509Certificate;
  /** `url` is for this machine, and `tlsUrl` for others. */
  open(server: Server): Promise<{ url: string; tlsUrl?: string }>;
}

const LOOPBACK = "127.0.0.1";
/** Frees the connection of a phone that has left the network without a word. */
const SOCKET_OPTIONS = { keepAlive: true, keepAliveInitialDelay: 60_000 };

/** Checks the options, and opens nothing yet. */
export async function planPorts(options: ListenOptions & { port: number }): Promise<Ports> {
  const { port, listen: address = LOOPBACK, tls, behindProxy } = options;
  if (!tls) {
    if (!isLoopback(address) && !behindProxy) {
      throw new Error(
        `Listening on ${address} would send tokens and conversations unencrypted. ` +
          "Give --tls-cert and --tls-key, or --behind-proxy if a proxy in front supplies TLS.",
      );
    }
    const open = async (server: Server) => ({
      url: localUrl(await listenOn(server, createServer(SOCKET_OPTIONS), port, address)),
    });
    return { address, open };
  }

  const { listener, certificate, name } = (await import("./tls.ts")).createTlsListener(tls, SOCKET_OPTIONS);
  return {
    address,
    certificate,
    async open(server) {
      const secure = await listenOn(server, listener, port, address);
      // An agent's runtime cannot be relied on to accept the certificate.
      const local = await listenOn(server, createServer(SOCKET_OPTIONS), port && port + 1, LOOPBACK);
      return { url: localUrl(local), tlsUrl: `wss://${authority(name, secure.port)}` };
    },
  };
}

function listenOn(server: Server, listener: HttpServer, port: number, address: string): Promise<AddressInfo> {
  return server.listen(listener, port, address).catch((cause: unknown) => {
    const code = errnoOf(cause) ?? "unknown error";
    const message =
      code === "EADDRINUSE"
        ? `Port ${port} is in use. Give --port another, or 0 for a free one.`
        : `Cannot listen on ${address}, port ${port} (${code}). Check --listen and --port.`;
    throw Object.assign(new Error(message, { cause }), { code });
  });
}

const localUrl = ({ address, port }: AddressInfo): string =>
  `ws://${authority(address === "0.0.0.0" || address === "::" ? LOOPBACK : address, port)}`;

const authority = (name: string, port: number): string => `${isIPv6(name) ? `[${name}]` : name}:${port}`;
