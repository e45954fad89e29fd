import * as z from "zod";
import { describeComment, isPicked, isUnreviewed, markRevealed } from "../../host/review/comments.ts";
import { headline } from "../../host/text.ts";
import type { Annotation } from "../../protocol/reducers/annotations.ts";
import { defineTool } from "../tool.ts";
import { allComments, pageOfComments } from "./comments.ts";

export const viewUnreviewedComments = defineTool({
  name: "viewUnreviewedComments",
  title: "View unreviewed comments",
  description: "Ask the user to show you the review comments that they have not accepted. Returns those they pick.",
  input: z.strictObject({}),
  actsOnce: true,
  plan(context) {
    // Read once: the person picks by changing the comments, which must not count as a new question.
    const offered = allComments(context).filter((comment) => isUnreviewed(comment) || isPicked(comment));
    if (offered.length === 0) return { act: () => ({ data: { comments: [] } }) };
    return {
      guard: () => ({ title: "Show these comments to the agent?", details: offered.map(line).join("\n"), wider: [] }),
      act() {
        const shown = chosen(allComments(context), offered);
        context.host.annotations.apply(context.caller().sessionId, shown.map(markRevealed));
        const { comments, nextOffset } = pageOfComments(shown);
        return {
          data: { comments, note: nextOffset && "More were shown to you than fit: listComments has them all." },
        };
      },
    };
  },
});

/** To allow the call without a pick, as a client with no picker must, is to choose all that were offered. */
function chosen(all: Annotation[], offered: Annotation[]): Annotation[] {
  const picked = all.filter(isPicked);
  return picked.length > 0 ? picked : all.filter((comment) => offered.some(({ id }) => id === comment.id));
}

function line(comment: Annotation): string {
  const { resourceUri, range, text = "" } = describeComment(comment);
  return `${resourceUri}${range ? `:${range.startLineNumber}` : ""} ${headline(text, 200)}`;
}
