// What several tools take, and how any tool's input is read.
import * as z from "zod";
import { invalid } from "../protocol/errors.ts";
import { isJsonObject } from "../protocol/json.ts";
import type { HostTool } from "./tool.ts";

const MAX_MESSAGE_CHARACTERS = 200_000;
/** Every runtime has been seen to sit through a tool call of this length. */
const MAX_WAIT_SECONDS = 1800;

const notBlank = (text: string) => text.trim() !== "";

export const messageText = z.string().max(MAX_MESSAGE_CHARACTERS).refine(notBlank, "must not be blank");
export const title = z.string().trim().min(1).max(200);
export const target = z
  .string()
  .max(2000)
  .describe("A session or chat: its link, URI or id. A session means its main chat.");

export const time = z
  .string()
  .refine((text) => /^\d{4}-\d\d-\d\d/.test(text) && !Number.isNaN(Date.parse(text)), "must be an ISO 8601 time");

export const cursor = z.string().max(2000).optional().describe("The nextCursor of the page before.");
export const sameCallCursor = z
  .string()
  .max(200)
  .optional()
  .describe("The nextCursor of the page before, with the same other arguments.");
export const offset = z.int().min(0).max(1e9).optional().describe("The last result's nextOffset.");

export const repositoryPath = z
  .string()
  .max(4096)
  .refine((path) => !path.includes("\0"), "must not hold NUL")
  .optional()
  .describe("Only this file or folder, from the repository's root.");

/** Not a path, even one that starts with a drive letter. */
export const isUri = (text: string): boolean => /^[a-z][a-z0-9+.-]+:/i.test(text) && URL.canParse(text);

export const timeoutSeconds = z
  .number()
  .nonnegative()
  .optional()
  .describe(`How long to wait. The default and the most is ${MAX_WAIT_SECONDS}; the work goes on after it.`);

export const timeoutMs = (seconds = MAX_WAIT_SECONDS): number => Math.min(seconds, MAX_WAIT_SECONDS) * 1000;

/** For every tool that gives another chat work. */
export const handOffFields = {
  wait: z.boolean().optional().describe("Return only when the work is finished, with its outcome and final text."),
  timeoutSeconds,
  notify: z
    .boolean()
    .optional()
    .describe("False hands the work off for good. Otherwise a notice tells you when it ends."),
  requestId: z
    .string()
    .max(200)
    .optional()
    .describe("Makes a retry safe: a repeat with this id gets the first result."),
};

export type HandOffInput = z.infer<z.ZodObject<typeof handOffFields>>;

export function parseInput<Input>({ name, input }: HostTool<Input>, raw: unknown): Input {
  const parsed = input.safeParse(withoutBlanks(raw ?? {}));
  if (parsed.success) return parsed.data;
  const problems = parsed.error.issues.map(({ path, message }) =>
    path.length > 0 ? `${path.join(".")}: ${message}` : message,
  );
  throw invalid(`Bad input for ${name}. ${problems.join("; ")}.`);
}

/** Some models fill in every optional field, with null or "". */
export function withoutBlanks(raw: unknown): unknown {
  if (!isJsonObject(raw)) return raw;
  return Object.fromEntries(Object.entries(raw).filter(([, value]) => value !== null && value !== ""));
}
