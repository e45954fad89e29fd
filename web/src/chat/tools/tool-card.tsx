import { plainText, type ToolCall, type ToolContent } from "hostler/client";
import { ArrowUpRight, Ban, Bot, CircleX, FilePen, type LucideIcon, SquareTerminal, Wrench } from "lucide-react";
import { SESSION_LINKS } from "../../markdown/links.tsx";
import { ApprovalForm } from "../../needs/approval-form.tsx";
import { paths } from "../../paths.ts";
import { Badge } from "../../ui/badge.tsx";
import { ButtonLink } from "../../ui/button.tsx";
import { Spinner } from "../../ui/spinner.tsx";
import { useChat } from "../chat-context.ts";
import { Fold } from "../fold.tsx";
import { editsOf, isCommand, ToolInput } from "./tool-input.tsx";
import { ToolOutput } from "./tool-output.tsx";
import styles from "./tools.module.css";

export function ToolCard({ turnId, call }: { turnId: string; call: ToolCall }) {
  const { session, chat } = useChat();
  if (call.status === "pending-confirmation") {
    return (
      <div className={styles.need}>
        <ApprovalForm chat={chat} turnId={turnId} call={call} />
      </div>
    );
  }
  const content = ("content" in call && call.content) || [];
  const title = titleOf(call);
  const Icon = iconOf(call, content);
  const link = linkOf(session, call, content);
  return (
    <Fold
      id={`${turnId}:${call.toolCallId}`}
      summary={
        <>
          {Icon ? <Icon /> : <Spinner />}
          <span className={styles.title}>{title}</span>
          <Outcome call={call} />
        </>
      }
      aside={
        link && (
          <ButtonLink
            href={link}
            size="sm"
            variant="ghost"
            icon={ArrowUpRight}
            aria-label={`Open the chat of: ${title}`}
          >
            Open
          </ButtonLink>
        )
      }
    >
      <ToolInput call={call} />
      {call.status === "cancelled" && call.reasonMessage && <p>You said: {plainText(call.reasonMessage)}</p>}
      <ToolOutput content={content} />
      {call.status === "completed" && content.length === 0 && (
        <p className={styles.note}>{call.error?.message ?? "No output."}</p>
      )}
    </Fold>
  );
}

function Outcome({ call }: { call: ToolCall }) {
  if (call.status === "cancelled") return <Badge>{call.reason === "skipped" ? "Not finished" : "Denied"}</Badge>;
  if (call.status !== "completed") return <span className="sr-only">, running</span>;
  return call.success ? null : <Badge tone="danger">Failed</Badge>;
}

function titleOf(call: ToolCall): string {
  const message = call.status === "completed" ? call.pastTenseMessage : call.invocationMessage;
  return plainText(message ?? "").split("\n", 1)[0] || call.displayName;
}

/** It has none while it runs. */
function iconOf(call: ToolCall, content: ToolContent[]): LucideIcon | undefined {
  if (call.status === "cancelled") return Ban;
  if (call.status !== "completed") return undefined;
  if (!call.success) return CircleX;
  if (content.some(({ type }) => type === "subagent")) return Bot;
  return isCommand(call) ? SquareTerminal : editsOf(call) ? FilePen : Wrench;
}

/** The chat that the call started or wrote to, if its result names just one. */
function linkOf(session: string, call: ToolCall, content: ToolContent[]): string | undefined {
  const subagent = content.find((each) => each.type === "subagent");
  if (subagent) return paths.session(session, { chat: subagent.resource });
  if (isCommand(call)) return undefined;
  const [link, other] = new Set(
    content.flatMap((each) => (each.type === "text" && each.text.match(SESSION_LINKS)) || []),
  );
  return link && !other ? paths.target(link) : undefined;
}
