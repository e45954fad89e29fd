// The pages that have a place in the sidebar and the palette. To add one, add its entry; its view renders a `Page`.
import { Bot, Inbox, Layers, type LucideIcon, SquarePen } from "lucide-react";
import type { ComponentType } from "react";
import { SessionsPage } from "../sessions/sessions-page.tsx";
import { lazyView } from "../ui/lazy-view.ts";

export interface PageEntry {
  path: string;
  label: string;
  icon: LucideIcon;
  /** The letter that goes there. */
  key?: string;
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
    path: "/agents",
    label: "Agents",
    icon: Bot,
    view: lazyView(async () => (await import("../agents/agents-page.tsx")).AgentsPage),
  },
];
