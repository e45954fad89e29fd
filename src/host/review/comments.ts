// Annotations as the review comments that an agent reads and writes.
import {
  authorOf,
  commentedLineOf,
  FEEDBACK_KEY,
  feedbackOf,
  REVIEWERS,
  withCommentState,
  withFeedback,
} from "../../protocol/comments.ts";
import type { Annotation, AnnotationEntry, AnnotationsAction } from "../../protocol/reducers/annotations.ts";
import type { TextRange } from "../../protocol/state.ts";
import { plainText } from "../../protocol/turns.ts";
import { clip } from "../text.ts";

/** As editors count: from one. */
export interface EditorRange {
  startLineNumber: number;
  startColumn: number;
  endLineNumber: number;
  endColumn: number;
}

/** The person has yet to accept it. A comment that has no state needs no accepting. */
export const isHidden = (comment: Annotation): boolean => !comment.resolved && feedbackOf(comment).state === "created";

/** Hidden, and not the person's own draft. */
export const isUnreviewed = (comment: Annotation): boolean =>
  isHidden(comment) && REVIEWERS.has(feedbackOf(comment).kind);

/** The person has chosen it for the agent's next `viewUnreviewedComments`. */
export const isPicked = (comment: Annotation): boolean => feedbackOf(comment).pendingAgentReveal === true;

export const agentEntry = (id: string, text: string): AnnotationEntry => ({
  id,
  text,
  _meta: { [FEEDBACK_KEY]: { author: "agent" } },
});

export function agentComment(
  { id, origin, resource }: Pick<Annotation, "id" | "origin" | "resource">,
  { startLineNumber, startColumn, endLineNumber, endColumn }: EditorRange,
  text: string,
): Annotation {
  return {
    id,
    origin,
    resource,
    range: {
      start: { line: startLineNumber - 1, character: startColumn - 1 },
      end: { line: endLineNumber - 1, character: endColumn - 1 },
    },
    resolved: false,
    entries: [agentEntry(`${id}:0`, text)],
    _meta: { [FEEDBACK_KEY]: { kind: "codeReview", state: "created", sessionResource: origin.session } },
  };
}

export function markResolved(comment: Annotation, resolved: boolean): AnnotationsAction {
  if (!feedbackOf(comment).state) return { type: "annotations/updated", annotationId: comment.id, resolved };
  return withCommentState(comment, resolved ? "resolved" : "submitted");
}

export function markRevealed(comment: Annotation): AnnotationsAction {
  return withFeedback(comment, { pendingAgentReveal: undefined, ...(isHidden(comment) && { state: "submitted" }) });
}

/** The comment as a model reads it, with each text cut to `length`. */
export function describeComment(comment: Annotation, length = Infinity) {
  const { kind } = feedbackOf(comment);
  const line = commentedLineOf(comment);
  const [opening, ...replies] = comment.entries.map((entry) => ({
    author: clip(authorOf(comment, entry), 12),
    text: clip(plainText(entry.text), length),
  }));
  return {
    id: comment.id,
    resourceUri: clip(comment.resource, Math.max(length, 200)),
    range: comment.range && editorRange(comment.range),
    // The file may have changed since, which makes the range wrong.
    lineText: line && clip(line.text, Math.min(length, 200)),
    kind: REVIEWERS.has(kind) ? kind : "user",
    ...opening,
    resolved: comment.resolved,
    replies: replies.length > 0 ? replies : undefined,
  };
}

function editorRange({ start, end }: TextRange): EditorRange {
  return {
    startLineNumber: start.line + 1,
    startColumn: start.character + 1,
    endLineNumber: end.line + 1,
    endColumn: end.character + 1,
  };
}
