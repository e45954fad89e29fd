// What the comment tools share.
import * as z from "zod";
import { describeComment, isHidden } from "../../host/review/comments.ts";
import type { Annotation } from "../../protocol/reducers/annotations.ts";
import { largestThatFits, pageThatFits } from "../result-size.ts";
import type { ToolContext } from "../tool.ts";

const LONGEST_TEXT = 8000;

export const commentText = z.string().trim().min(1).max(20_000);
export const commentId = z.string().max(1024);
export const commentIds = z.array(commentId).min(1).max(100);

export const allComments = ({ host, caller }: ToolContext): Annotation[] => host.annotations.of(caller().sessionId);

/** To an agent, a hidden comment does not exist. */
export function findComments(context: ToolContext, ids: string[]): { found: Annotation[]; notFound: string[] } {
  const found = allComments(context).filter((comment) => ids.includes(comment.id) && !isHidden(comment));
  return { found, notFound: [...new Set(ids)].filter((id) => !found.some((comment) => comment.id === id)) };
}

/** Whole, unless it is too long for a result even by itself. */
export function commentRow(comment: Annotation) {
  return largestThatFits(0, LONGEST_TEXT, (length) => describeComment(comment, length));
}

export function pageOfComments(comments: Annotation[], offset?: number) {
  const { rows, nextOffset } = pageThatFits(comments, commentRow, offset);
  return { comments: rows, nextOffset };
}
