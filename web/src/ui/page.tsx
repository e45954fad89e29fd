import { clsx } from "clsx";
import { PanelLeft } from "lucide-react";
import { type ReactNode, useEffect } from "react";
import { useWaiting } from "../needs/waiting.ts";
import { IconButton } from "./button.tsx";
import styles from "./page.module.css";
import { Store } from "./store.ts";

/** The frame around the pages shows this in the browser's tab. */
export const pageTitle = new Store("");
/** On a phone the sidebar is a drawer, which each page's header opens. */
export const drawerIsOpen = new Store(false);

interface PageProps {
  title: string;
  /** Goes before the title. */
  lead?: ReactNode;
  actions?: ReactNode;
  /** Puts the content in a centred column that scrolls. Otherwise it fills the page, and scrolls by itself. */
  column?: boolean;
  children: ReactNode;
}

export function Page({ title, lead, actions, column, children }: PageProps) {
  useEffect(() => pageTitle.set(title), [title]);
  return (
    <>
      <header className={styles.header}>
        <DrawerButton />
        {lead}
        <h1>{title}</h1>
        {actions}
      </header>
      <div className={clsx(styles.content, column && styles.scrolling)}>
        {column ? <div className={styles.column}>{children}</div> : children}
      </div>
    </>
  );
}

function DrawerButton() {
  const waiting = useWaiting().length;
  return (
    <IconButton
      className={clsx(styles.drawer, waiting > 0 && styles.dotted)}
      icon={PanelLeft}
      label={waiting > 0 ? `Menu (${waiting} waiting)` : "Menu"}
      onClick={() => drawerIsOpen.set(true)}
    />
  );
}
