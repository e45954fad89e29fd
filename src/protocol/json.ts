// Questions about parsed JSON.
import { MAX_JSON_DEPTH } from "./limits.ts";
import type { JsonObject } from "./state.ts";

export const isJsonObject = (value: unknown): value is JsonObject =>
  typeof value === "object" && value !== null && !Array.isArray(value);

export function fitsDepth(value: unknown, depth = MAX_JSON_DEPTH): boolean {
  if (typeof value !== "object" || value === null) return true;
  return depth > 0 && Object.values(value).every((child) => fitsDepth(child, depth - 1));
}

/** For comparing with a stored copy, which has lost its undefined fields. */
export const sameJson = (a: unknown, b: unknown): boolean => JSON.stringify(a) === JSON.stringify(b);

/** For what is not worth a schema, or comes too often for one. */
export const fieldsOf = (value: unknown): JsonObject => (isJsonObject(value) ? value : {});

/** Empty if the field is missing, or is not text. */
export function textField(value: unknown, name: string): string {
  const field = fieldsOf(value)[name];
  return typeof field === "string" ? field : "";
}
