export const ErrorCode = {
  parse: -32700,
  invalidRequest: -32600,
  methodNotFound: -32601,
  invalidParams: -32602,
  internal: -32603,
  sessionNotFound: -32001,
  providerNotFound: -32002,
  sessionAlreadyExists: -32003,
  turnInProgress: -32004,
  unsupportedProtocolVersion: -32005,
  authRequired: -32007,
  notFound: -32008,
  permissionDenied: -32009,
  alreadyExists: -32010,
  conflict: -32011,
} as const;

/**
 * A refusal whose message is meant for whoever asked. It reaches a client as a JSON-RPC error or a
 * `rejectionReason`, and an agent as a failed tool result.
 */
export class ProtocolError extends Error {
  readonly code: number;
  readonly data?: unknown;

  constructor(code: number, message: string, data?: unknown) {
    super(message);
    this.code = code;
    this.data = data;
  }
}

export const invalid = (message: string): ProtocolError => new ProtocolError(ErrorCode.invalidParams, message);

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

/** The name that the system gives an error, such as `ENOENT`. */
export const errnoOf = (error: unknown): string | undefined =>
  error instanceof Error && "code" in error ? String(error.code) : undefined;
