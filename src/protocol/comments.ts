// The states and authors of review comments. They travel in `_meta`, in the form that VS Code reads and writes.
import { fieldsOf } from "./json.ts";
import type { Annotation, AnnotationEntry, AnnotationsAction } from "./reducers/annotations.ts";
import type { JsonObject, WithMeta } from "./state.ts";

export const FEEDBACK_KEY = "vscode.agentFeedback";
/** The kinds of comment that a person did not write, and who did. */
export const REVIEWERS = new Map<unknown, string>([
  ["codeReview", "agent"],
  ["prReview", "prReviewer"],
]);

/** A `created` comment is hidden from the agent. An `accepted` one is ready to be sent to it. */
export type CommentState = "created" | "accepted" | "submitted" | "resolved";

export const feedbackOf = ({ _meta }: WithMeta): JsonObject => fieldsOf(_meta?.[FEEDBACK_KEY]);

export function commentState(comment: Annotation): CommentState {
  if (comment.resolved) return "resolved";
  const { state } = feedbackOf(comment);
  return state === "created" || state === "submitted" ? state : "accepted";
}

export const COMMENTED_LINE_KEY = "hostler.commentedLine";

/** A comment's line and its neighbours, as they were when it was written. */
export type CommentedLine = Record<"before" | "text" | "after", string>;

export function commentedLineOf({ _meta }: Annotation): CommentedLine | undefined {
  const { before, text, after } = fieldsOf(_meta?.[COMMENTED_LINE_KEY]);
  const isWhole = typeof before === "string" && typeof text === "string" && typeof after === "string";
  return isWhole ? { before, text, after } : undefined;
}

/** `user`, `agent`, or a name that another client gave. */
export function authorOf(comment: Annotation, entry: AnnotationEntry): string {
  const { author } = feedbackOf(entry);
  if (typeof author === "string") return author;
  return (entry === comment.entries[0] && REVIEWERS.get(feedbackOf(comment).kind)) || "user";
}

/** On an `annotations/set`, it has the host keep the stored entries, and add only those that are new. */
export const KEEP_ENTRIES_KEY = "hostler.keepEntries";

/** AHP changes `_meta` only by storing the whole comment, which would drop a reply that the sender has yet to see. */
export function withFeedback(comment: Annotation, changes: JsonObject): AnnotationsAction {
  const _meta = { ...comment._meta, [FEEDBACK_KEY]: { ...feedbackOf(comment), ...changes } };
  return { type: "annotations/set", annotation: { ...comment, _meta }, _meta: { [KEEP_ENTRIES_KEY]: true } };
}

/** The action that stores the comment in that state. */
export function withCommentState(comment: Annotation, state: CommentState): AnnotationsAction {
  const { kind = "user", sessionResource = comment.origin.session } = feedbackOf(comment);
  return withFeedback({ ...comment, resolved: state === "resolved" }, { kind, sessionResource, state });
}
