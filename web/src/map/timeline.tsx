// Who messaged whom, and what came back.
import type { ChatPhase, TaskChat, TaskEvent, TaskInfo } from "hostler/client";
import { ArrowRight, Bell, type LucideIcon, User, Zap } from "lucide-react";
import { useLayoutEffect, useRef } from "react";
import { AgentMark } from "../ui/agent-mark.tsx";
import { Badge } from "../ui/badge.tsx";
import { PHASE_LABELS } from "../ui/phase-icon.tsx";
import styles from "./timeline.module.css";

const AT_END_PIXELS = 40;

const OTHERS: Record<TaskEvent["sender"]["kind"], { name: string; icon: LucideIcon }> = {
  person: { name: "You", icon: User },
  host: { name: "Hostler", icon: Bell },
  runtime: { name: "Its runtime", icon: Zap },
  chat: { name: "A chat outside", icon: ArrowRight },
};

const TONES: Partial<Record<ChatPhase, "success" | "danger" | "warning">> = {
  completed: "success",
  failed: "danger",
  interrupted: "warning",
};

const TIME = new Intl.DateTimeFormat(undefined, {
  hour: "2-digit",
  minute: "2-digit",
  second: "2-digit",
  hourCycle: "h23",
});

interface TimelineProps {
  task: TaskInfo;
  events: TaskEvent[];
  hasEarlier: boolean;
  /** Only what it sent or got is shown. */
  selected?: TaskChat;
}

export function Timeline({ task, events, hasEarlier, selected }: TimelineProps) {
  const members = new Map<string | undefined, TaskChat>(task.chats.map((member) => [member.chat, member]));
  const list = useRef<HTMLOListElement>(null);
  const isAtEnd = useRef(true);
  useLayoutEffect(() => {
    if (isAtEnd.current) list.current?.scrollTo(0, list.current.scrollHeight);
  }, [events, selected]);

  return (
    <ol
      ref={list}
      tabIndex={0}
      aria-label="Timeline"
      className={styles.timeline}
      onScroll={({ currentTarget: { scrollHeight, scrollTop, clientHeight } }) => {
        isAtEnd.current = scrollHeight - scrollTop - clientHeight < AT_END_PIXELS;
      }}
    >
      {hasEarlier && <li className={styles.earlier}>Earlier messages are in the chats.</li>}
      {events.map(
        (event, index) =>
          (!selected || [event.chat, event.sender.chat].includes(selected.chat)) && (
            <Event key={index} event={event} members={members} />
          ),
      )}
    </ol>
  );
}

function Event({ event, members }: { event: TaskEvent; members: Map<string | undefined, TaskChat> }) {
  const { kind, at, sender, text, phase } = event;
  const asker = members.get(sender.chat) ?? OTHERS[sender.kind];
  const asked = members.get(event.chat) ?? OTHERS.chat;
  const [from, to] = kind === "ending" ? [asked, asker] : [asker, asked];
  // Nobody waits for the answer to a notice, or to a turn that an agent began by itself.
  const isAddressed = kind !== "ending" || sender.kind === "chat" || sender.kind === "person";
  return (
    <li>
      {"agent" in from ? (
        <AgentMark provider={from.agent} />
      ) : (
        <span className={styles.mark}>
          <from.icon />
        </span>
      )}
      <div className={styles.parties}>
        <strong>{nameOf(from)}</strong>
        {isAddressed && (
          <>
            <ArrowRight role="img" aria-label="to" />
            <span>{nameOf(to)}</span>
          </>
        )}
      </div>
      <time dateTime={at}>{at && TIME.format(new Date(at))}</time>
      <p>
        {phase && <Badge tone={TONES[phase]}>{PHASE_LABELS[phase]}</Badge>}
        {kind === "steer" && <Badge tone="accent">Steered</Badge>}
        {kind === "queued" && <Badge>Queued</Badge>} {text}
      </p>
    </li>
  );
}

const nameOf = (party: TaskChat | { name: string }): string => ("name" in party ? party.name : party.title);
