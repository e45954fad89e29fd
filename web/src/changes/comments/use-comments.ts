import {
  type Annotation,
  COMMENTED_LINE_KEY,
  type CommentedLine,
  type CommentState,
  commentState,
  counted,
  newId,
  queueMessage,
  userMessage,
  withCommentState,
} from "hostler/client";
import { useMemo } from "react";
import { useChannel } from "../../host/channel.ts";
import { useClient } from "../../host/connection.ts";

export type Comments = ReturnType<typeof useComments>;

const REQUEST =
  "Please address the attached review comments. Answer each with replyToComment, and resolve those that you have settled.";

/** A session's review comments, and what a person can do with them. They are sent to `chat`. */
export function useComments(session: string, chat: string) {
  const client = useClient();
  const channel = `${session}/annotations`;
  const all = useChannel("annotations", channel).state?.annotations;
  const byFile = useMemo(() => Map.groupBy(all ?? [], ({ resource }) => resource), [all]);
  const setState = (comment: Annotation, state: CommentState) =>
    client.dispatch(channel, withCommentState(comment, state));

  return {
    byFile,
    unsent: all?.filter((comment) => commentState(comment) === "accepted") ?? [],
    setState,
    /** `place` counts from 0. Without `on`, the comment is on the whole file. */
    async add(resource: string, text: string, on?: { place: number; line: CommentedLine }): Promise<Annotation> {
      const start = on && { line: on.place, character: 0 };
      const comment = {
        id: newId(),
        origin: { session, chat },
        resource,
        range: start && { start, end: start },
        resolved: false,
        entries: [{ id: newId(), text }],
        _meta: on && { [COMMENTED_LINE_KEY]: on.line },
      };
      await setState(comment, "accepted");
      return comment;
    },
    async reply(comment: Annotation, text: string): Promise<Annotation> {
      const replied = { ...comment, entries: [...comment.entries, { id: newId(), text }] };
      await setState(replied, "accepted");
      return replied;
    },
    remove: ({ id }: Annotation) => client.dispatch(channel, { type: "annotations/removed", annotationId: id }),
    async send(comments: Annotation[]): Promise<void> {
      const annotationIds = comments.map(({ id }) => id);
      const label = counted(comments.length, "review comment");
      const attachments = [{ type: "annotations" as const, label, resource: channel, annotationIds }];
      // They are marked first, since a mark that came later would reopen a comment that the agent has resolved.
      await Promise.all(comments.map((comment) => setState(comment, "submitted")));
      try {
        await queueMessage(client, chat, { ...userMessage(REQUEST), attachments });
      } catch (error) {
        await Promise.all(comments.map((comment) => setState(comment, "accepted")));
        throw error;
      }
    },
  };
}
