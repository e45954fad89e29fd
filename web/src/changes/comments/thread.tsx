import { type Annotation, authorOf, type CommentState, commentState, plainText } from "hostler/client";
import { Bot, Check, Reply, RotateCcw, Trash2, User } from "lucide-react";
import { useState } from "react";
import { Markdown } from "../../markdown/markdown.tsx";
import { Badge } from "../../ui/badge.tsx";
import { Button, IconButton } from "../../ui/button.tsx";
import { useAction } from "../../ui/use-action.ts";
import { CommentForm } from "./comment-form.tsx";
import styles from "./comments.module.css";
import type { Comments } from "./use-comments.ts";

const STATES = {
  created: { label: "Suggested", tone: "accent" },
  accepted: { label: "Not sent yet", tone: "warning" },
  submitted: { label: "Sent", tone: "neutral" },
  resolved: { label: "Resolved", tone: "success" },
} as const satisfies Record<CommentState, unknown>;

interface ThreadProps {
  comment: Annotation;
  comments: Comments;
  /** Where its line is now, from 0. */
  place?: number;
  /** What the line said, if it has changed since. */
  formerLine?: string;
}

export function Thread({ comment, comments, place, formerLine }: ThreadProps) {
  const [isReplying, setReplying] = useState(false);
  const [setState] = useAction((state: CommentState) => comments.setState(comment, state));
  const [remove] = useAction(() => comments.remove(comment));
  const state = commentState(comment);
  return (
    <article
      aria-label={`Comment on ${place === undefined ? "this file" : `line ${place + 1}`}`}
      className={styles.thread}
    >
      {formerLine && (
        <p className={styles.former}>
          The line has changed. It was <code>{formerLine}</code>
        </p>
      )}
      {comment.entries.map((entry, index) => {
        const author = authorOf(comment, entry);
        return (
          <div key={entry.id} className={styles.entry}>
            <div className={styles.author}>
              {author === "agent" ? <Bot /> : <User />}
              <strong>{author === "user" ? "You" : author === "agent" ? "Agent" : author}</strong>
              {index === 0 && <Badge tone={STATES[state].tone}>{STATES[state].label}</Badge>}
            </div>
            <Markdown text={plainText(entry.text)} />
          </div>
        );
      })}
      {isReplying ? (
        <CommentForm
          label="Reply"
          draftKey={comment.id}
          comments={comments}
          save={(text) => comments.reply(comment, text)}
          onClose={() => setReplying(false)}
        />
      ) : (
        <div className={styles.tools}>
          <Button size="sm" variant="ghost" icon={Reply} onClick={() => setReplying(true)}>
            Reply
          </Button>
          {state === "created" && (
            <Button size="sm" variant="ghost" icon={Check} onClick={() => setState("accepted")}>
              Accept
            </Button>
          )}
          <Button
            size="sm"
            variant="ghost"
            icon={comment.resolved ? RotateCcw : Check}
            onClick={() => setState(comment.resolved ? "accepted" : "resolved")}
          >
            {comment.resolved ? "Reopen" : "Resolve"}
          </Button>
          <IconButton size="sm" icon={Trash2} label="Delete the comment" onClick={() => remove()} />
        </div>
      )}
    </article>
  );
}
