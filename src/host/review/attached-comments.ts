import type { Attachment } from "../../protocol/state.ts";
import type { Host } from "../host.ts";
import { describeComment, isHidden } from "./comments.ts";

/** A line for each comment. To name a hidden one is to show it; to name none is to attach all that are open. */
export function attachedComments(
  host: Host,
  { resource, annotationIds }: Extract<Attachment, { type: "annotations" }>,
): string {
  const session = host.annotations.ownerOf(resource);
  const all = session ? host.annotations.of(session.id) : [];
  const comments = all.filter((comment) =>
    annotationIds ? annotationIds.includes(comment.id) : !comment.resolved && !isHidden(comment),
  );
  const gone = annotationIds?.filter((id) => !all.some((comment) => comment.id === id)) ?? [];
  const lines = [
    ...comments.map((comment) => JSON.stringify(describeComment(comment))),
    ...gone.map((id) => `Comment ${id} has been deleted.`),
  ];
  return lines.join("\n") || "There are no open comments.";
}
