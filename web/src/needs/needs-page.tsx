import { Bell, BellOff, CheckCheck } from "lucide-react";
import { useLayoutEffect, useRef } from "react";
import { Link } from "wouter";
import { useAgentName } from "../host/channel.ts";
import type { Waiting } from "../host/need-list.ts";
import { useSessions } from "../host/sessions.ts";
import { titleOf } from "../sessions/facts.ts";
import { AgentMark } from "../ui/agent-mark.tsx";
import { Badge } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { moveFocus, shortcutOf, stepOf } from "../ui/keys.ts";
import { Page } from "../ui/page.tsx";
import { EmptyState, ErrorState, Loading } from "../ui/states.tsx";
import { useKeydown } from "../ui/use-keydown.ts";
import { LimitForm } from "./limit-form.tsx";
import { NeedForm } from "./need-form.tsx";
import styles from "./needs-page.module.css";
import { useNotificationSwitch } from "./notifications.ts";
import { describeWaiting, useWaiting } from "./waiting.ts";

const CARDS = "article";

export function NeedsPage() {
  const list = useWaiting();
  const { isComplete, error } = useSessions();
  const [notifies, toggleNotifications] = useNotificationSwitch();
  const notifications = (
    <Button
      size="sm"
      variant="ghost"
      icon={notifies ? Bell : BellOff}
      aria-pressed={notifies}
      onClick={toggleNotifications}
    >
      Notify me
    </Button>
  );
  return (
    <Page title="Needs you" column actions={notifications}>
      {list.length > 0 ? (
        <Cards list={list} />
      ) : error ? (
        <ErrorState error={error} />
      ) : isComplete ? (
        <EmptyState icon={CheckCheck} title="Nothing needs you">
          Approvals, questions and reached limits from every session gather here.
        </EmptyState>
      ) : (
        <Loading />
      )}
    </Page>
  );
}

function Cards({ list }: { list: Waiting[] }) {
  const root = useRef<HTMLDivElement>(null);
  /** The card whose button the person pressed last. */
  const answered = useRef<{ key: string; place: number }>(undefined);

  // Only the person's own answer moves the focus on. Otherwise a key meant for one card could approve the next.
  useLayoutEffect(() => {
    const last = answered.current;
    if (!last || list.some(({ key }) => key === last.key)) return;
    answered.current = undefined;
    if (document.activeElement !== document.body) return;
    root.current?.querySelectorAll<HTMLElement>(CARDS)[Math.min(last.place, list.length - 1)]?.focus();
  }, [list]);

  useKeydown((event) => {
    const key = shortcutOf(event);
    if (!key || !root.current) return;
    // Among radio buttons, the arrows choose.
    const step = key.startsWith("Arrow") && event.target instanceof HTMLInputElement ? undefined : stepOf(key);
    const card = document.activeElement?.closest(CARDS);
    const control = card?.querySelector<HTMLElement>(`[data-key="${CSS.escape(key)}"]`);
    if (step) moveFocus(root.current, CARDS, step);
    else if (control && !event.repeat) control.click();
    else return;
    event.preventDefault();
  });

  return (
    <div ref={root} className={styles.cards}>
      <p className={styles.keys}>
        <span>
          <kbd>J</kbd> <kbd>K</kbd> move
        </span>
        <span>
          <kbd>A</kbd> allow, answer or extend
        </span>
        <span>
          <kbd>D</kbd> deny, skip or stop
        </span>
        <span>
          <kbd>1</kbd>–<kbd>9</kbd> choose
        </span>
        <span>
          <kbd>O</kbd> open
        </span>
      </p>
      {list.map((waiting, place) => (
        <Card key={waiting.key} waiting={waiting} onPress={() => (answered.current = { key: waiting.key, place })} />
      ))}
    </div>
  );
}

function Card({ waiting, onPress }: { waiting: Waiting; onPress: () => void }) {
  const { session } = waiting;
  const { kind, href } = describeWaiting(waiting);
  const agent = useAgentName(session.provider);
  const chat = waiting.kind === "need" && waiting.need.chat !== session.defaultChat ? waiting.need.chat : undefined;
  const peer = session.chats?.find(({ resource }) => resource === chat);
  const title = peer ? `${titleOf(session)} › ${titleOf(peer)}` : titleOf(session);
  return (
    <article
      tabIndex={-1}
      aria-label={`${kind}: ${title}`}
      className={styles.card}
      onClickCapture={({ target }) => target instanceof Element && target.closest("[data-replies] button") && onPress()}
    >
      <header>
        <AgentMark provider={session.provider} />
        <Link href={href} data-key="o">
          {title}
        </Link>
        <span className={styles.origin}>{[agent, session.project?.displayName].filter(Boolean).join(" · ")}</span>
        <Badge tone={waiting.kind === "limit" ? "danger" : "warning"}>{kind}</Badge>
      </header>
      <div className={styles.body}>
        {waiting.kind === "limit" ? <LimitForm limit={waiting.limit} /> : <NeedForm need={waiting.need} />}
      </div>
    </article>
  );
}
