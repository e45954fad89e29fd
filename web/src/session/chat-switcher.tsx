import type { ChatSummary, SessionState } from "hostler/client";
import { MessagesSquare } from "lucide-react";
import { navigate } from "wouter/use-browser-location";
import { paths } from "../paths.ts";
import { chatPhaseOf, titleOf } from "../sessions/facts.ts";
import { Menu } from "../ui/menu.tsx";
import { PHASE_LABELS } from "../ui/phase-icon.tsx";
import styles from "./session.module.css";

const ORIGINS = { user: "Chat", fork: "Fork", sideChat: "Side chat", tool: "Started by an agent" };

interface ChatSwitcherProps {
  session: string;
  state: SessionState;
  shown?: ChatSummary;
}

export function ChatSwitcher({ session, state, shown }: ChatSwitcherProps) {
  const chats = state.chats.filter(({ interactivity }) => interactivity !== "hidden");
  if (chats.length < 2) return null;
  const isMain = (chat: ChatSummary) => chat.resource === state.defaultChat;
  const nameOf = (chat: ChatSummary) => (isMain(chat) ? "Main chat" : titleOf(chat));
  const items = chats.map((chat) => ({
    label: nameOf(chat),
    description: `${ORIGINS[chat.origin?.kind ?? "user"]} · ${PHASE_LABELS[chatPhaseOf(chat)]}`,
    checked: chat === shown,
    onSelect: () => navigate(paths.session(session, { chat: isMain(chat) ? undefined : chat.resource })),
  }));
  const text = <span className={styles.clipped}>{shown ? nameOf(shown) : "Chats"}</span>;
  return (
    <Menu
      label="Chats"
      size="sm"
      variant="secondary"
      className={styles.switcher}
      icon={MessagesSquare}
      text={text}
      items={items}
    />
  );
}
