import * as z from "zod";
import type { AnnotationsAction } from "../reducers/annotations.ts";
import { actionParser, fields } from "./actions.ts";
import { count, flag, id, meta, text, uri } from "./values.ts";

const origin = () => z.object({ session: uri(), chat: uri().optional(), turnId: id().optional() });
const entry = () => z.object({ id: id(), text: text(), _meta: meta() });

function range() {
  const position = z.object({ line: count(), character: count() });
  return z
    .object({ start: position, end: position })
    .refine(({ start, end }) => (end.line - start.line || end.character - start.character) >= 0, {
      error: "must not end before it starts",
    });
}

const entries = () =>
  z
    .array(entry())
    .min(1, "must not be empty")
    .refine((all) => new Set(all.map((each) => each.id)).size === all.length, "must each have an id of their own");

export const parseAnnotationsAction = actionParser<AnnotationsAction>({
  "annotations/set": fields(() => ({
    annotation: z.object({
      id: id(),
      origin: origin(),
      resource: uri(),
      range: range().optional(),
      resolved: flag(),
      entries: entries(),
      _meta: meta(),
    }),
    _meta: meta(),
  })),
  "annotations/updated": fields(() => ({
    annotationId: id(),
    origin: origin().optional(),
    resource: uri().optional(),
    range: range().optional(),
    resolved: flag().optional(),
  })),
  "annotations/removed": fields(() => ({ annotationId: id() })),
  "annotations/entrySet": fields(() => ({ annotationId: id(), entry: entry() })),
  "annotations/entryRemoved": fields(() => ({ annotationId: id(), entryId: id() })),
});
