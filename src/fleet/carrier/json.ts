import { fitsDepth } from "../../protocol/json.ts";
import { MAX_JSON_DEPTH } from "../../protocol/limits.ts";

/** What another host sends may wrap a client's deepest value. */
const MAX_DEPTH = 2 * MAX_JSON_DEPTH;

/** Undefined for anything that is not JSON of a sound depth. */
export function parseJson(data: Uint8Array): unknown {
  try {
    const value: unknown = JSON.parse(new TextDecoder().decode(data));
    return fitsDepth(value, MAX_DEPTH) ? value : undefined;
  } catch {
    return undefined;
  }
}
