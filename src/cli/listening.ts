// The options that say where a host listens, for `serve` and `service install`.
import { once } from "node:events";
import { createServer } from "node:net";
import type { ListenOptions } from "../app/listen-options.ts";
import { errnoOf } from "../protocol/errors.ts";
import { usageError } from "./exit.ts";

export interface ListeningOptions {
  port?: number;
  listen?: string;
  tlsCert?: string;
  tlsKey?: string;
  behindProxy?: boolean;
}

export function listenOptionsOf({
  port,
  listen,
  tlsCert: cert,
  tlsKey: key,
  behindProxy,
}: ListeningOptions): ListenOptions {
  if (Boolean(cert) !== Boolean(key)) throw usageError("Give --tls-cert and --tls-key together.");
  return { port, listen, tls: cert && key ? { cert, key } : undefined, behindProxy };
}

/** Absent if a host could listen there. It connects to nothing. */
export async function portProblem(port: number, address = "127.0.0.1"): Promise<string | undefined> {
  const listener = createServer();
  try {
    await once(listener.listen(port, address), "listening");
    await once(listener.close(), "close");
    return undefined;
  } catch (error) {
    const code = errnoOf(error);
    return code === "EADDRINUSE" ? `Another program has port ${port}.` : `Port ${port} cannot be opened (${code}).`;
  }
}
