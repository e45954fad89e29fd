import { randomUUID } from "node:crypto";
import * as z from "zod";
import { agentEntry } from "../../host/review/comments.ts";
import { invalid } from "../../protocol/errors.ts";
import { defineTool } from "../tool.ts";
import { commentId, commentRow, commentText, findComments } from "./comments.ts";

export const replyToComment = defineTool({
  name: "replyToComment",
  title: "Reply to a comment",
  description: "Reply to a review comment.",
  input: z.strictObject({ commentId, text: commentText }),
  actsOnce: true,
  plan: (context, input) => ({
    act() {
      const [comment] = findComments(context, [input.commentId]).found;
      if (!comment) throw invalid(`There is no comment ${input.commentId}. listComments gives the ids.`);
      const entry = agentEntry(randomUUID(), input.text);
      context.host.annotations.apply(context.caller().sessionId, [
        { type: "annotations/entrySet", annotationId: comment.id, entry },
      ]);
      return { data: { comment: commentRow({ ...comment, entries: [...comment.entries, entry] }) } };
    },
  }),
});
