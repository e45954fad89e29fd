import type { Text, TextRange, WithMeta } from "../state.ts";
import { ignoreUnknown, patch, remove, update, upsert } from "./immutable.ts";

export interface AnnotationEntry extends WithMeta {
  id: string;
  text: Text;
}

export interface Annotation extends WithMeta {
  id: string;
  origin: { session: string; chat?: string; turnId?: string };
  resource: string;
  range?: TextRange;
  resolved: boolean;
  entries: AnnotationEntry[];
}

export interface AnnotationsState {
  annotations: Annotation[];
}

export type AnnotationsAction =
  | ({ type: "annotations/set"; annotation: Annotation } & WithMeta)
  | ({ type: "annotations/updated"; annotationId: string } & Partial<
      Pick<Annotation, "origin" | "resource" | "range" | "resolved">
    >)
  | { type: "annotations/removed"; annotationId: string }
  | { type: "annotations/entrySet"; annotationId: string; entry: AnnotationEntry }
  | { type: "annotations/entryRemoved"; annotationId: string; entryId: string };

export function reduceAnnotations(state: AnnotationsState, action: AnnotationsAction): AnnotationsState {
  switch (action.type) {
    case "annotations/set":
      return patch(state, { annotations: upsert(state.annotations, action.annotation, "id") });
    case "annotations/updated":
      return edit(state, action.annotationId, (annotation) => ({
        origin: action.origin ?? annotation.origin,
        resource: action.resource ?? annotation.resource,
        range: action.range ?? annotation.range,
        resolved: action.resolved ?? annotation.resolved,
      }));
    case "annotations/removed":
      return patch(state, { annotations: remove(state.annotations, ({ id }) => id === action.annotationId) });
    case "annotations/entrySet":
      return edit(state, action.annotationId, ({ entries }) => ({ entries: upsert(entries, action.entry, "id") }));
    case "annotations/entryRemoved":
      return edit(state, action.annotationId, ({ entries }) => ({
        entries: remove(entries, ({ id }) => id === action.entryId),
      }));
    default:
      return ignoreUnknown(state, action);
  }
}

function edit(
  state: AnnotationsState,
  annotationId: string,
  changesFor: (annotation: Annotation) => Partial<Annotation>,
): AnnotationsState {
  return patch(state, {
    annotations: update(
      state.annotations,
      ({ id }) => id === annotationId,
      (annotation) => patch(annotation, changesFor(annotation)),
    ),
  });
}
