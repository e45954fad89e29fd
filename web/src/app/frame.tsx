// What surrounds every page once the host is reached.
import { Compass } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { Route, Switch, useLocation } from "wouter";
import { navigate } from "wouter/use-browser-location";
import { useDraftCleanUp } from "../chat/composer/draft.ts";
import { useLeftovers } from "../chat/composer/unsent.ts";
import { useNotifications } from "../needs/notifications.ts";
import { useWaiting } from "../needs/waiting.ts";
import { Palette } from "../palette/palette.tsx";
import { ComparePage } from "../session/compare-page.tsx";
import { OpenTarget } from "../session/open-target.tsx";
import { SESSION_ROUTE } from "../session/place.ts";
import { SessionPage } from "../session/session-page.tsx";
import { SessionDialogs } from "../sessions/session-dialogs.tsx";
import { Boundary } from "../ui/boundary.tsx";
import { Button, ButtonLink } from "../ui/button.tsx";
import { Modal } from "../ui/dialog.tsx";
import { shortcutOf } from "../ui/keys.ts";
import { useIsPhone } from "../ui/media.ts";
import { drawerIsOpen, Page, pageTitle } from "../ui/page.tsx";
import { EmptyState } from "../ui/states.tsx";
import { useStore } from "../ui/store.ts";
import { useKeydown } from "../ui/use-keydown.ts";
import { ConnectionBanner } from "./connection-banner.tsx";
import styles from "./frame.module.css";
import { PAGES } from "./pages.ts";
import { ProblemBanner } from "./problem-banner.tsx";
import { Sidebar } from "./sidebar.tsx";
import { useAppCommands } from "./use-app-commands.ts";

export function Frame() {
  const [showsPalette, setShowsPalette] = useState(false);
  const isPhone = useIsPhone();
  const main = useRef<HTMLElement>(null);
  useAppCommands();
  useLeftovers();
  useDraftCleanUp();
  useKeydown((event) => {
    const isPaletteKey = event.key === "k" && (event.metaKey || event.ctrlKey);
    const page = PAGES.find(({ key }) => key !== undefined && key === shortcutOf(event));
    if (isPaletteKey) setShowsPalette(!showsPalette);
    else if (page) navigate(page.path);
    else return;
    event.preventDefault();
  });

  const openPalette = () => {
    drawerIsOpen.set(false);
    setShowsPalette(true);
  };
  return (
    <div className={styles.frame}>
      <Button className={styles.skip} onClick={() => main.current?.focus()}>
        Skip to the page
      </Button>
      {isPhone ? <Drawer onPalette={openPalette} /> : <Sidebar onPalette={openPalette} />}
      <main ref={main} tabIndex={-1} className={styles.main}>
        <ConnectionBanner />
        <ProblemBanner />
        <Routes />
      </main>
      {showsPalette && <Palette onClose={() => setShowsPalette(false)} />}
      <SessionDialogs />
      <Attention />
    </div>
  );
}

function Routes() {
  const [path] = useLocation();
  return (
    <Boundary key={path.split("/", 3).join("/")}>
      <Switch>
        {PAGES.map(({ path, view: View }) => (
          <Route key={path} path={path}>
            <View />
          </Route>
        ))}
        <Route path={SESSION_ROUTE} component={SessionPage} />
        <Route path="/compare" component={ComparePage} />
        <Route path="/open" component={OpenTarget} />
        <Route component={NotFound} />
      </Switch>
    </Boundary>
  );
}

function NotFound() {
  return (
    <Page title="Not found">
      <EmptyState
        icon={Compass}
        title="There is no such page"
        actions={<ButtonLink href="/">All sessions</ButtonLink>}
      />
    </Page>
  );
}

function Drawer({ onPalette }: { onPalette: () => void }) {
  const isOpen = useStore(drawerIsOpen);
  const close = () => drawerIsOpen.set(false);
  if (!isOpen) return null;
  return (
    <Modal
      aria-label="Menu"
      className={styles.drawer}
      onClose={close}
      onClickCapture={({ target }) => target instanceof Element && target.closest("a") && setTimeout(close)}
    >
      <Sidebar onPalette={onPalette} />
    </Modal>
  );
}

/** Calls the person back from another tab or window. */
function Attention() {
  const waiting = useWaiting();
  const title = useStore(pageTitle);
  useNotifications(waiting);
  useEffect(() => {
    document.title = `${waiting.length > 0 ? `(${waiting.length}) ` : ""}${title ? `${title} · ` : ""}Hostler`;
    return () => void (document.title = "Hostler");
  }, [waiting.length, title]);
  return null;
}
