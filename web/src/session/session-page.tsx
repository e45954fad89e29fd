import {
  ErrorCode,
  hasFlag,
  machineOf,
  ProtocolError,
  type SessionState,
  type SessionSummary,
  Status,
} from "hostler/client";
import { FileDiff, MessageSquare, MessageSquareOff, Network, SquareTerminal } from "lucide-react";
import { useEffect, useMemo } from "react";
import { navigate } from "wouter/use-browser-location";
import { useChannel } from "../host/channel.ts";
import { useClient } from "../host/connection.ts";
import { useSessionSummary } from "../host/sessions.ts";
import { useCommands } from "../palette/commands.ts";
import { paths, type SessionTab } from "../paths.ts";
import { isUnreachable, phaseOf, titleOf } from "../sessions/facts.ts";
import { Boundary } from "../ui/boundary.tsx";
import { ButtonLink } from "../ui/button.tsx";
import { lazyView } from "../ui/lazy-view.ts";
import { Page } from "../ui/page.tsx";
import { PhaseIcon } from "../ui/phase-icon.tsx";
import { EmptyState, Loading } from "../ui/states.tsx";
import { Tabs } from "../ui/tabs.tsx";
import { useIsVisible } from "../ui/visibility.ts";
import { ChatSwitcher } from "./chat-switcher.tsx";
import { MissingSession } from "./missing-session.tsx";
import { usePlace } from "./place.ts";
import { SessionActions } from "./session-actions.tsx";
import { SessionFacts } from "./session-facts.tsx";
import { SessionNotices } from "./session-notices.tsx";
import styles from "./session.module.css";
import { UnreachableSession } from "./unreachable-session.tsx";

const ChatView = lazyView(async () => (await import("../chat/chat-view.tsx")).ChatView);
const MapView = lazyView(async () => (await import("../map/map-view.tsx")).MapView);
const ChangesView = lazyView(async () => (await import("../changes/changes-view.tsx")).ChangesView);
const TerminalView = lazyView(async () => (await import("../terminal/terminal-view.tsx")).TerminalView);

const TABS = [
  { tab: "chat", label: "Chat", icon: MessageSquare },
  { tab: "map", label: "Map", icon: Network },
  { tab: "changes", label: "Changes", icon: FileDiff },
  { tab: "terminal", label: "Terminal", icon: SquareTerminal },
] as const;

type Tab = (typeof TABS)[number];

/** A terminal would open on this machine, not where the session works. */
const TABS_ELSEWHERE = TABS.filter(({ tab }) => tab !== "terminal");
const tabsOf = (state: SessionState): readonly Tab[] => (machineOf(state) ? TABS_ELSEWHERE : TABS);

export function SessionPage() {
  const summary = useSessionSummary(usePlace()?.session);
  const away = summary && isUnreachable(summary) ? summary : undefined;
  // A new key subscribes again once its machine is back.
  return <SessionLoader key={String(!away)} away={away} />;
}

function SessionLoader({ away }: { away?: SessionSummary }) {
  const place = usePlace();
  const { state, error } = useChannel("session", place?.session);
  if (away && !state) return <UnreachableSession summary={away} />;
  if (error) return <MissingSession reason={reasonOf(error)} />;
  if (!state || !place) return <Loading />;
  const tab = tabsOf(state).find(({ tab }) => tab === place.tab)?.tab ?? "chat";
  return <OpenSession {...place} state={state} tab={tab} />;
}

const reasonOf = (error: Error): string =>
  error instanceof ProtocolError && error.code !== ErrorCode.sessionNotFound
    ? error.message
    : "It has been deleted, or the address is wrong.";

interface OpenSessionProps {
  session: string;
  state: SessionState;
  tab: SessionTab;
  /** The chat to show, if not the default one. */
  peer?: string;
}

function OpenSession({ session, state, tab, peer }: OpenSessionProps) {
  const summary = useSessionSummary(session);
  const chat = state.chats.find(({ resource }) => resource === (peer ?? state.defaultChat));
  useMarkRead(session, summary !== undefined && !isUnreachable(summary) && !hasFlag(summary, Status.isRead));
  const offered = tabsOf(state);
  useTabCommands(session, peer, offered);
  const tabs = offered.map((each) => ({
    ...each,
    href: paths.session(session, { tab: each.tab, chat: peer }),
    current: each.tab === tab,
    count: each.tab === "changes" ? summary?.changes?.files : undefined,
  }));

  return (
    <Page
      title={titleOf(state)}
      lead={<PhaseIcon phase={summary ? phaseOf(summary) : "idle"} />}
      actions={<SessionActions session={session} state={state} peer={peer ? chat : undefined} />}
    >
      <div className={styles.bar}>
        <Tabs label="Views of this session" tabs={tabs} />
        {tab === "chat" && <ChatSwitcher session={session} state={state} shown={chat} />}
        {summary && <SessionFacts summary={summary} />}
      </div>
      <SessionNotices session={session} state={state} shownChat={tab === "chat" ? chat?.resource : undefined} />
      <Boundary key={tab}>
        {tab === "chat" &&
          (chat ? (
            <ChatView key={chat.resource} session={session} chat={chat.resource} />
          ) : (
            <NoChat session={session} />
          ))}
        {tab === "map" && <MapView session={session} />}
        {tab === "changes" && <ChangesView session={session} />}
        {tab === "terminal" && <TerminalView session={session} />}
      </Boundary>
    </Page>
  );
}

function NoChat({ session }: { session: string }) {
  const back = <ButtonLink href={paths.session(session)}>Go to the main chat</ButtonLink>;
  return (
    <EmptyState icon={MessageSquareOff} title="This chat is not here" actions={back}>
      It has been deleted, or the address is wrong.
    </EmptyState>
  );
}

function useMarkRead(session: string, isUnread: boolean): void {
  const client = useClient();
  const isVisible = useIsVisible();
  useEffect(() => {
    if (!isUnread || !isVisible) return;
    // It fails only if the session has just gone, which the page shows.
    client.dispatch(session, { type: "session/isReadChanged", isRead: true }).catch(() => {});
  }, [client, session, isUnread, isVisible]);
}

function useTabCommands(session: string, chat: string | undefined, tabs: readonly Tab[]): void {
  useCommands(
    useMemo(
      () =>
        tabs.map(({ tab, label, icon }) => ({
          id: `tab-${tab}`,
          label: `Show ${label.toLowerCase()}`,
          icon,
          run: () => navigate(paths.session(session, { tab, chat })),
        })),
      [session, chat, tabs],
    ),
  );
}
