import { clsx } from "clsx";
import { type Message, senderOf } from "hostler/client";
import { Bell, Bot, CalendarClock, Pencil } from "lucide-react";
import { memo, type ReactNode } from "react";
import { Link } from "wouter";
import { useAgentName } from "../../host/channel.ts";
import { Markdown } from "../../markdown/markdown.tsx";
import { paths } from "../../paths.ts";
import { AgentMark } from "../../ui/agent-mark.tsx";
import { Button, IconButton } from "../../ui/button.tsx";
import { CopyButton } from "../../ui/copy-button.tsx";
import { AttachmentList } from "../attachment-list.tsx";
import { useChat } from "../chat-context.ts";
import { beginEdit } from "../composer/draft.ts";
import { useUnfolded } from "../fold.tsx";
import { isFromPerson, senderName } from "../sender.ts";
import styles from "./rows.module.css";

const SHOWN_LINES = 12;
const SHOWN_LENGTH = 1000;

interface MessageRowProps {
  turnId: string;
  message: Message;
  startedAt?: string;
  isEditable: boolean;
}

export const MessageRow = memo(function MessageRow({ turnId, message, startedAt, isEditable }: MessageRowProps) {
  const { chat } = useChat();
  const { text, attachments } = message;
  const title = startedAt && new Date(startedAt).toLocaleString();
  if (!isFromPerson(message)) {
    return (
      <article className={styles.incoming}>
        <h2 title={title}>
          <From message={message} />
        </h2>
        <Shortened id={turnId} text={text} render={(shown) => <Markdown text={shown} />} />
        <AttachmentList attachments={attachments} />
      </article>
    );
  }
  return (
    <article className={styles.own}>
      <h2 className="sr-only">You</h2>
      <div className={styles.bubble} title={title}>
        {text && <Shortened id={turnId} text={text} render={(shown) => <p dir="auto">{shown}</p>} />}
        <AttachmentList attachments={attachments} />
      </div>
      <div className={clsx(styles.actions, styles.quiet)}>
        <CopyButton text={text} label="Copy the message" />
        {isEditable && (
          <IconButton
            size="sm"
            icon={Pencil}
            label="Edit the message"
            onClick={() => beginEdit(chat, { kind: "turn", id: turnId }, message)}
          />
        )}
      </div>
    </article>
  );
});

function From({ message }: { message: Message }) {
  const sender = senderOf(message);
  const agentName = useAgentName(sender?.kind === "chat" ? sender.agent : "");
  if (sender?.kind === "chat") {
    return (
      <>
        <AgentMark provider={sender.agent} /> From {agentName}{" "}
        <Link href={paths.target(sender.link)}>{senderName(message)}</Link>
      </>
    );
  }
  const { kind } = message.origin;
  const Icon = kind === "automation" ? CalendarClock : sender?.kind === "host" ? Bell : Bot;
  return (
    <>
      <Icon /> {Icon === Bell ? "Notice from Hostler" : `From ${senderName(message).toLowerCase()}`}
    </>
  );
}

function Shortened({ id, text, render }: { id: string; text: string; render: (shown: string) => ReactNode }) {
  const [isWhole, toggle] = useUnfolded(`message:${id}`);
  const start = text.slice(0, SHOWN_LENGTH).split("\n", SHOWN_LINES).join("\n");
  if (start.length >= text.trimEnd().length) return render(text);
  return (
    <>
      {render(isWhole ? text : `${start.trimEnd()}…`)}
      <Button size="sm" variant="ghost" className={styles.more} aria-expanded={isWhole} onClick={toggle}>
        {isWhole ? "Show less" : "Show all"}
      </Button>
    </>
  );
}
