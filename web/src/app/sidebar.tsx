import { Command, Settings2 } from "lucide-react";
import { useMemo } from "react";
import { Link, useLocation } from "wouter";
import { useSessions } from "../host/sessions.ts";
import { useWaiting } from "../needs/waiting.ts";
import { usePlace } from "../session/place.ts";
import { isArchived } from "../sessions/facts.ts";
import { SessionList } from "../sessions/session-list.tsx";
import { Badge } from "../ui/badge.tsx";
import { IconButton } from "../ui/button.tsx";
import { MODIFIER } from "../ui/keys.ts";
import { Menu } from "../ui/menu.tsx";
import { Logo } from "./logo.tsx";
import { type PageEntry, PAGES } from "./pages.ts";
import styles from "./sidebar.module.css";
import { usePreferences } from "./use-app-commands.ts";

export function Sidebar({ onPalette }: { onPalette: () => void }) {
  const preferences = usePreferences().map(({ run, ...item }) => ({ ...item, onSelect: run }));
  return (
    <aside aria-label="Sidebar" className={styles.sidebar}>
      <div className={styles.top}>
        <Logo size={22} />
        <strong>Hostler</strong>
        <IconButton icon={Command} label={`Go to anything (${MODIFIER} K)`} onClick={onPalette} />
        <Menu icon={Settings2} label="Preferences" items={preferences} />
      </div>
      <nav aria-label="Pages" className={styles.pages}>
        <PageLinks pages={PAGES.filter(({ isAside }) => !isAside)} />
      </nav>
      <OpenSessions />
      <nav aria-label="Setup" className={styles.foot}>
        <PageLinks pages={PAGES.filter(({ isAside }) => isAside)} />
      </nav>
    </aside>
  );
}

function PageLinks({ pages }: { pages: PageEntry[] }) {
  const [location] = useLocation();
  const waiting = useWaiting().length;
  return pages.map(({ path, label, icon: Icon, key }) => (
    <Link key={path} href={path} aria-current={path === location ? "page" : undefined} aria-keyshortcuts={key}>
      <Icon />
      <span className={styles.label}>{label}</span>
      {key && <kbd aria-hidden>{key.toUpperCase()}</kbd>}
      {path === "/needs" && waiting > 0 && <Badge tone="warning">{waiting}</Badge>}
    </Link>
  ));
}

function OpenSessions() {
  const { sessions } = useSessions();
  const open = useMemo(() => [...sessions.values()].filter((session) => !isArchived(session)), [sessions]);
  const place = usePlace();
  return (
    <nav aria-label="Open sessions" className={styles.sessions}>
      <SessionList place="sidebar" sessions={open} current={place?.peer ?? place?.session} />
    </nav>
  );
}
