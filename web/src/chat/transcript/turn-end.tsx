// The line under a turn: how it is going, or what it took and what can be done with it.
import { clsx } from "clsx";
import { chatUri, Meta, newId, replyText, type Turn, type Usage } from "hostler/client";
import { GitFork, Hand, Link2 } from "lucide-react";
import { memo } from "react";
import { navigate } from "wouter/use-browser-location";
import { useClient } from "../../host/connection.ts";
import { paths } from "../../paths.ts";
import { formatCount, formatDollars } from "../../ui/amounts.ts";
import { Badge } from "../../ui/badge.tsx";
import { ButtonLink, IconButton } from "../../ui/button.tsx";
import { CopyButton } from "../../ui/copy-button.tsx";
import { useNow } from "../../ui/now.ts";
import { Spinner } from "../../ui/spinner.tsx";
import { formatSeconds } from "../../ui/time.ts";
import { useAction } from "../../ui/use-action.ts";
import { useChat } from "../chat-context.ts";
import styles from "./rows.module.css";

interface ProgressProps {
  startedAt: string;
  activity?: string;
  isBlocked: boolean;
}

export const Progress = memo(function Progress({ startedAt, activity = "Working", isBlocked }: ProgressProps) {
  const elapsedMs = useNow(1000) - Date.parse(startedAt);
  return (
    <div className={clsx(styles.end, styles.progress)}>
      {isBlocked ? <Hand /> : <Spinner />}
      {isBlocked ? "Waiting for you" : [activity, formatDuration(elapsedMs)].filter(Boolean).join(" · ")}
    </div>
  );
});

export const TurnEnd = memo(function TurnEnd({ turn, canFork }: { turn: Turn; canFork: boolean }) {
  const client = useClient();
  const { session, chat } = useChat();
  const [fork, isForking] = useAction(async () => {
    const forked = chatUri(newId());
    await client.request("createChat", {
      channel: session,
      chat: forked,
      source: { kind: "fork", chat, turnId: turn.id },
    });
    navigate(paths.session(session, { chat: forked }));
  });
  const reply = replyText(turn);
  const { usage, duration = 0, message } = turn;
  const facts = [usage?.model ?? message.model?.id, ...spendingOf(usage), formatDuration(duration)];
  return (
    <div className={styles.end}>
      {turn.state === "cancelled" && <Badge>Stopped</Badge>}
      <div className={styles.actions}>
        {reply && <CopyButton text={reply} label="Copy the reply" />}
        {canFork && (
          <IconButton size="sm" icon={GitFork} label="Fork from here" pending={isForking} onClick={() => fork()} />
        )}
        <ButtonLink
          size="sm"
          variant="ghost"
          icon={Link2}
          href={paths.session(session, { chat, turn: turn.id })}
          aria-label="Link to this turn"
          title="Link to this turn"
        />
      </div>
      <span title={usage && tokenDetails(usage)}>{facts.filter(Boolean).join(" · ")}</span>
    </div>
  );
});

function spendingOf(usage: Usage | undefined): string[] {
  if (!usage) return [];
  const costUsd = usage._meta?.[Meta.costUsd];
  const tokens = (usage.inputTokens ?? 0) + (usage.outputTokens ?? 0);
  return [`${formatCount(tokens)} tokens`, typeof costUsd === "number" ? formatDollars(costUsd) : ""];
}

const tokenDetails = ({ inputTokens = 0, outputTokens = 0, cacheReadTokens = 0 }: Usage): string =>
  `${inputTokens.toLocaleString()} in, ${outputTokens.toLocaleString()} out, ${cacheReadTokens.toLocaleString()} read from the cache`;

const formatDuration = (ms: number): string => (ms < 1000 ? "" : formatSeconds(ms / 1000));
