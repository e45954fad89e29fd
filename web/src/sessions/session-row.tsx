import { clsx } from "clsx";
import { formatAge, formatTokens, machineOf, type SessionSummary, type Spending } from "hostler/client";
import { MessageSquare } from "lucide-react";
import { memo, type ReactNode } from "react";
import { Link } from "wouter";
import { useAgentName, useModelName } from "../host/channel.ts";
import { useConnection } from "../host/connection.ts";
import { paths } from "../paths.ts";
import { AgentMark } from "../ui/agent-mark.tsx";
import { describeCost } from "../ui/amounts.ts";
import { ChangeSize } from "../ui/change-size.tsx";
import { Menu } from "../ui/menu.tsx";
import { type Phase, PhaseIcon } from "../ui/phase-icon.tsx";
import { chatPhaseOf, isUnreachable, modelOf, phaseOf, spendingOf, titleOf } from "./facts.ts";
import type { PeerChat } from "./rows.ts";
import styles from "./session-list.module.css";
import { chatMenu, sessionMenu } from "./session-menu.ts";

const INDENT_PX = 18;
const DEEPEST_INDENT = 4;

interface RowProps {
  session: SessionSummary;
  depth: number;
  isCurrent: boolean;
}

/** With `now`, it shows all its facts. */
export const SessionRow = memo(function SessionRow({ session, now, ...place }: RowProps & { now?: number }) {
  const connection = useConnection();
  const phase = phaseOf(session);
  const title = titleOf(session);
  return (
    <RowFrame
      {...place}
      href={paths.session(session.resource)}
      phase={phase}
      icon={<PhaseIcon phase={phase} />}
      title={title}
    >
      {now !== undefined && <Facts session={session} now={now} />}
      <Menu
        size="sm"
        className={styles.onHover}
        label={`Actions for ${title}`}
        items={sessionMenu(connection, session)}
      />
    </RowFrame>
  );
});

export function ChatRow({ session, chat, ...place }: RowProps & { chat: PeerChat }) {
  const phase = isUnreachable(session) ? "unreachable" : chatPhaseOf(chat);
  const title = titleOf(chat);
  const icon = phase === "idle" ? <MessageSquare /> : <PhaseIcon phase={phase} />;
  return (
    <RowFrame
      {...place}
      href={paths.session(session.resource, { chat: chat.resource })}
      phase={phase}
      icon={icon}
      title={title}
    >
      <Menu size="sm" className={styles.onHover} label={`Actions for ${title}`} items={chatMenu(chat)} />
    </RowFrame>
  );
}

interface RowFrameProps extends Omit<RowProps, "session"> {
  href: string;
  phase: Phase;
  icon: ReactNode;
  title: string;
  children: ReactNode;
}

function RowFrame({ href, phase, icon, title, depth, isCurrent, children }: RowFrameProps) {
  return (
    <div
      role="group"
      aria-label={title}
      style={{ paddingLeft: 10 + Math.min(depth, DEEPEST_INDENT) * INDENT_PX }}
      className={clsx(styles.row, phase === "idle" && styles.quiet)}
    >
      <Link data-row href={href} aria-current={isCurrent ? "page" : undefined}>
        {icon}
        <span className={styles.title}>{title}</span>
      </Link>
      {children}
    </div>
  );
}

function Facts({ session, now }: { session: SessionSummary; now: number }) {
  const { provider, changes, modifiedAt } = session;
  const agent = useAgentName(provider);
  const model = useModelName(provider, modelOf(session));
  const spending = spendingOf(session);
  return (
    <div className={styles.facts}>
      <span className={styles.agent}>
        <AgentMark provider={provider} />
        <span className={styles.title}>{[machineOf(session)?.name, agent, model].filter(Boolean).join(" · ")}</span>
      </span>
      <span>{!!changes?.files && <ChangeSize changes={changes} />}</span>
      <span>{spending && costOf(spending)}</span>
      <time dateTime={modifiedAt}>{formatAge(modifiedAt, now)}</time>
    </div>
  );
}

/** Where an agent reports no cost, its tokens stand in. */
function costOf(spending: Spending): string {
  if (spending.costUsd > 0) return describeCost(spending);
  return spending.tokens > 0 ? `${formatTokens(spending)} tokens` : "";
}
