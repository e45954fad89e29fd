import * as z from "zod";
import { defineTool } from "../tool.ts";
import { commentIds, findComments } from "./comments.ts";

export const deleteComments = defineTool({
  name: "deleteComments",
  title: "Delete comments",
  description: "Delete review comments.",
  input: z.strictObject({ commentIds }),
  actsOnce: true,
  plan: (context, input) => ({
    act() {
      const { found, notFound } = findComments(context, input.commentIds);
      context.host.annotations.apply(
        context.caller().sessionId,
        found.map(({ id }) => ({ type: "annotations/removed", annotationId: id })),
      );
      return { data: { deletedCommentIds: found.map(({ id }) => id), notFoundCommentIds: notFound } };
    },
  }),
});
