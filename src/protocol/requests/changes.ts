import * as z from "zod";
import { COMMIT_MESSAGE_KEY } from "../changesets.ts";
import type { ChangesetAction, ChangesetFile } from "../reducers/changeset.ts";
import { actionParser, fields } from "../schemas/actions.ts";
import { onChannel, type ParamSchemas } from "../schemas/params.ts";
import { flag, id, string, uri } from "../schemas/values.ts";
import type { Changes } from "../state.ts";

const MAX_MESSAGE_CHARACTERS = 64_000;

/** Each takes a changeset's channel. The pages that follow from a cursor all show the same moment. */
export interface ChangeRequests {
  invokeChangesetOperation: {
    params: {
      operationId: string;
      target?: { kind: "resource" | "range"; resource: string };
      _meta?: { [COMMIT_MESSAGE_KEY]?: string };
    };
    result: { message: string };
  };
  /** In the channel of this one and the next, a turn may also be given as its number from 1, or as `last`. */
  "x-hostler/changes": {
    params: { cursor?: string };
    result: { files: ChangesetFile[]; total: Changes; nextCursor?: string };
  };
  /** `data` is base64. `leftOut` names the large and filtered files, on the first page. */
  "x-hostler/patch": {
    params: { cursor?: string; binary?: boolean };
    result: { data: string; leftOut: string[]; nextCursor?: string };
  };
}

export const commitMessage = () =>
  z
    .string()
    .trim()
    .min(1, "must not be blank")
    .max(MAX_MESSAGE_CHARACTERS)
    .refine((text) => !text.includes("\0"), "must not hold NUL");

export const CHANGE_PARAMS: ParamSchemas<keyof ChangeRequests> = {
  invokeChangesetOperation: onChannel(() => ({
    operationId: id(),
    target: z.object({ kind: z.enum(["resource", "range"]), resource: uri() }).optional(),
    _meta: z.object({ [COMMIT_MESSAGE_KEY]: commitMessage().optional() }).optional(),
  })),
  "x-hostler/changes": onChannel(() => ({ cursor: id().optional() })),
  "x-hostler/patch": onChannel(() => ({ cursor: id().optional(), binary: flag().optional() })),
};

export type ReviewAction = Extract<ChangesetAction, { type: "changeset/filesReviewChanged" }>;

export const parseReviewAction = actionParser<ReviewAction>({
  "changeset/filesReviewChanged": fields(() => ({ files: z.array(string()), reviewed: flag() })),
});
