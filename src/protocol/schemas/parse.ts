import type * as z from "zod";
import { invalid } from "../errors.ts";

/** Building a schema costs start-up time, so each is a function that runs on first use. */
export type Builder<T> = () => z.ZodType<T>;

export function once<T>(build: () => T): () => T {
  let built: T | undefined;
  return () => (built ??= build());
}

/** Throws one line that names `subject`, the first field at fault and what is wrong with it. */
export function parseWith<T>(schema: Builder<T>, raw: unknown, subject: string): T {
  const result = schema().safeParse(raw, { error: describeIssue });
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  const path = issue?.path.map((key) => excerpt(String(key))).join(".");
  const cause = issue?.message.replace(/^Invalid (input|option): /, "");
  throw invalid(`Invalid ${subject}: ${path ? `${path}: ` : ""}${cause}.`);
}

/** A client's text, made short and single-line enough to quote in an error. */
export const excerpt = (text: string): string => text.slice(0, 80).replace(/[\p{Cc}\p{Zl}\p{Zp}]/gu, "?");

function describeIssue(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.input === undefined) return "is required";
  if (issue.code === "unrecognized_keys") return `unknown key "${excerpt(issue.keys.join(", "))}"`;
  return undefined;
}
