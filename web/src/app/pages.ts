// The pages that have a place in the sidebar and the palette. To add one, add its entry; its view renders a `Page`.
import {
  Bot,
  CalendarClock,
  ChartColumn,
  Import,
  Inbox,
  Layers,
  type LucideIcon,
  Search,
  Server,
  SquarePen,
} from "lucide-react";
import type { ComponentType } from "react";
import { SessionsPage } from "../sessions/sessions-page.tsx";
import { lazyView } from "../ui/lazy-view.ts";

export interface PageEntry {
  path: string;
  label: string;
  icon: LucideIcon;
  /** The letter that goes there. */
  key?: string;
  /** It is seldom visited, so it goes at the foot of the sidebar. */
  isAside?: boolean;
  view: ComponentType;
}

export const PAGES: PageEntry[] = [
  {
    path: "/new",
    label: "New session",
    icon: SquarePen,
    key: "c",
    view: lazyView(async () => (await import("../new-session/new-session-page.tsx")).NewSessionPage),
  },
  {
    path: "/needs",
    label: "Needs you",
    icon: Inbox,
    key: "i",
    view: lazyView(async () => (await import("../needs/needs-page.tsx")).NeedsPage),
  },
  { path: "/", label: "Sessions", icon: Layers, key: "s", view: SessionsPage },
  {
    path: "/search",
    label: "Search",
    icon: Search,
    key: "f",
    view: lazyView(async () => (await import("../history/search-page.tsx")).SearchPage),
  },
  {
    path: "/schedules",
    label: "Schedules",
    icon: CalendarClock,
    view: lazyView(async () => (await import("../schedules/schedules-page.tsx")).SchedulesPage),
  },
  {
    path: "/usage",
    label: "Usage",
    icon: ChartColumn,
    view: lazyView(async () => (await import("../history/usage-page.tsx")).UsagePage),
  },
  {
    path: "/agents",
    label: "Agents",
    icon: Bot,
    isAside: true,
    view: lazyView(async () => (await import("../agents/agents-page.tsx")).AgentsPage),
  },
  {
    path: "/import",
    label: "Import",
    icon: Import,
    isAside: true,
    view: lazyView(async () => (await import("../import/import-page.tsx")).ImportPage),
  },
  {
    path: "/host",
    label: "Host",
    icon: Server,
    isAside: true,
    view: lazyView(async () => (await import("../settings/host-page.tsx")).HostPage),
  },
];
