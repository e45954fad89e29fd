import type { Logger } from "pino";
import { ProtocolError } from "../protocol/errors.ts";

/** The answer to an HTTP request or an upgrade that goes no further. */
export class HttpRefusal extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

export function refusalFor(error: unknown, log: Logger): HttpRefusal {
  if (error instanceof HttpRefusal) return error;
  if (error instanceof ProtocolError) return new HttpRefusal(409, error.message);
  log.error({ err: error }, "an HTTP request failed");
  return new HttpRefusal(500, "The host could not answer. Its log says why.");
}
