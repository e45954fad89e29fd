// JSON-RPC 2.0, one message to a frame.
import { ErrorCode, ProtocolError } from "../protocol/errors.ts";
import { fitsDepth, isJsonObject } from "../protocol/json.ts";
import { MAX_JSON_DEPTH, MAX_JSON_VALUES } from "../protocol/limits.ts";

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
  if (!isJsonObject(message)) {
    return broken(null, ErrorCode.invalidRequest, "A frame holds one JSON-RPC message; batches are not supported.");
  }
  const { id, method, params } = message;
  if (id !== undefined && typeof id !== "string" && typeof id !== "number") {
    return broken(null, ErrorCode.invalidRequest, "id must be a number or a string.");
  }
  if (method === undefined && ("result" in message || "error" in message)) return { kind: "response" };
  if (typeof method !== "string") return broken(id ?? null, ErrorCode.invalidRequest, "method must be a string.");
  if (!fitsDepth(params)) {
    return broken(id ?? null, ErrorCode.invalidParams, `params may nest at most ${MAX_JSON_DEPTH} levels deep.`);
  }
  return { kind: "call", id, method, params };
}

/** Counts commas and opening brackets outside strings, which builds nothing. */
export function hasTooManyValues(text: string): boolean {
  if (text.length <= MAX_JSON_VALUES) return false;
  let values = 0;
  let isInString = false;
  for (let index = 0; index < text.length && values <= MAX_JSON_VALUES; index++) {
    const character = text[index];
    if (character === "\\") index++;
    else if (character === '"') isInString = !isInString;
    else if (!isInString && (character === "," || character === "[" || character === "{")) values++;
  }
  return values > MAX_JSON_VALUES;
}

export const resultFrame = (id: RequestId, result: unknown): string => JSON.stringify({ jsonrpc: "2.0", id, result });

export const errorFrame = (id: RequestId | null, { code, message, data }: ProtocolError): string =>
  JSON.stringify({ jsonrpc: "2.0", id, error: { code, message, data } });

const broken = (id: RequestId | null, code: number, message: string): Frame => ({
  kind: "broken",
  id,
  error: new ProtocolError(code, message),
});
