import * as z from "zod";
import { markResolved } from "../../host/review/comments.ts";
import { defineTool } from "../tool.ts";
import { commentIds, findComments } from "./comments.ts";

export const resolveComments = defineTool({
  name: "resolveComments",
  title: "Resolve comments",
  description: "Mark review comments as resolved.",
  input: z.strictObject({ commentIds, resolved: z.boolean().optional().describe("False reopens them.") }),
  plan: (context, { commentIds: ids, resolved = true }) => ({
    act() {
      const { found, notFound } = findComments(context, ids);
      context.host.annotations.apply(
        context.caller().sessionId,
        found.map((comment) => markResolved(comment, resolved)),
      );
      return { data: { resolved, updatedCommentIds: found.map(({ id }) => id), notFoundCommentIds: notFound } };
    },
  }),
});
