import * as z from "zod";
import { isHidden, isUnreviewed } from "../../host/review/comments.ts";
import { offset } from "../input.ts";
import { defineTool } from "../tool.ts";
import { allComments, pageOfComments } from "./comments.ts";

export const listComments = defineTool({
  name: "listComments",
  title: "List comments",
  description: "List this session's review comments and replies. Only text whose author is `user` is the user's.",
  input: z.strictObject({ includeResolved: z.boolean().optional(), offset }),
  plan: (context, input) => ({
    act() {
      const all = allComments(context);
      const listed = all.filter((comment) => !isHidden(comment) && (input.includeResolved || !comment.resolved));
      const unreviewed = all.filter(isUnreviewed).length;
      const note = `Comments that the user has not reviewed: ${unreviewed}. If they want you to act on those, call viewUnreviewedComments.`;
      return { data: { ...pageOfComments(listed, input.offset), note: unreviewed > 0 ? note : undefined } };
    },
  }),
});
