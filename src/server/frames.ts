// JSON-RPC 2.0, one message to a frame.
import { ErrorCode, ProtocolError } from "../protocol/errors.ts";

const MAX_NESTING = 64;

export type RequestId = string | number;

export type Frame =
  /** A notification has no id. */
  | { kind: "call"; id: RequestId | undefined; method: string; params: unknown }
  | { kind: "response" }
  | { kind: "broken"; id: RequestId | null; error: ProtocolError };

export function parseFrame(text: string): Frame {
  let message: unknown;
  try {
    message = JSON.parse(text);
  } catch {
    return broken(null, ErrorCode.parse, "The frame is not JSON.");
  }
  if (typeof message !== "object" || message === null || Array.isArray(message)) {
    return broken(null, ErrorCode.invalidRequest, "A frame holds one JSON-RPC message; batches are not supported.");
  }
  const { id, method, params } = message as Record<string, unknown>;
  if (id !== undefined && typeof id !== "string" && typeof id !== "number") {
    return broken(null, ErrorCode.invalidRequest, "id must be a number or a string.");
  }
  if (method === undefined && ("result" in message || "error" in message)) return { kind: "response" };
  if (typeof method !== "string") return broken(id ?? null, ErrorCode.invalidRequest, "method must be a string.");
  if (isDeeperThan(params, MAX_NESTING)) {
    return broken(id ?? null, ErrorCode.invalidParams, `params may nest at most ${MAX_NESTING} levels deep.`);
  }
  return { kind: "call", id, method, params };
}

export const resultFrame = (id: RequestId, result: unknown): string => JSON.stringify({ jsonrpc: "2.0", id, result });

export const errorFrame = (id: RequestId | null, { code, message, data }: ProtocolError): string =>
  JSON.stringify({ jsonrpc: "2.0", id, error: { code, message, data } });

const broken = (id: RequestId | null, code: number, message: string): Frame => ({
  kind: "broken",
  id,
  error: new ProtocolError(code, message),
});

function isDeeperThan(value: unknown, levels: number): boolean {
  if (typeof value !== "object" || value === null) return false;
  return levels === 0 || Object.values(value).some((child) => isDeeperThan(child, levels - 1));
}
