import * as z from "zod";
import { onChannel, onRoot, type ParamSchemas } from "../schemas/params.ts";
import { count, string, uri } from "../schemas/values.ts";
import type { Attachment } from "../state.ts";

const MAX_TOKEN_LENGTH = 16_384;

/** Offsets are in UTF-16 code units. `insertText` replaces the range. */
export interface CompletionItem {
  insertText: string;
  rangeStart: number;
  rangeEnd: number;
  attachment: Attachment;
}

export interface CustomizationRequests {
  completions: { params: { kind: "userMessage"; text: string; offset: number }; result: { items: CompletionItem[] } };
  /** An empty token revokes. `expiresIn` is in seconds. */
  authenticate: { params: { resource: string; token: string; expiresIn?: number }; result: Record<never, never> };
}

export const CUSTOMIZATION_PARAMS: ParamSchemas<keyof CustomizationRequests> = {
  completions: onChannel(() => ({ kind: z.literal("userMessage"), text: string(), offset: count() })),
  authenticate: onRoot(() => ({
    resource: uri(),
    token: string()
      .max(MAX_TOKEN_LENGTH)
      // It ends up in a header.
      .regex(/^[!-~]*$/, "must be printable ASCII without spaces"),
    expiresIn: z.number().optional(),
  })),
};
