import { useEffect, useEffectEvent, useRef, useState } from "react";
import { useClient } from "../host/connection.ts";
import { Button } from "../ui/button.tsx";
import { useDarkMode } from "../ui/theme.ts";
import { toastError } from "../ui/toast.tsx";
import { Screen } from "./screen.ts";
import styles from "./terminal.module.css";
import { themeOf } from "./theme.ts";

/** What a phone's keyboard lacks. An arrow's code depends on the program's mode. */
const KEYS = [
  { label: "Esc", data: "\x1b" },
  { label: "Tab", data: "\t" },
  { label: "^C", name: "Control C", data: "\x03" },
  { label: "^D", name: "Control D", data: "\x04" },
  { label: "←", name: "Left", arrow: "D" },
  { label: "↓", name: "Down", arrow: "B" },
  { label: "↑", name: "Up", arrow: "A" },
  { label: "→", name: "Right", arrow: "C" },
];

export function TerminalPane({ uri, onLeave }: { uri: string; onLeave: () => void }) {
  const client = useClient();
  const isDark = useDarkMode();
  const element = useRef<HTMLDivElement>(null);
  const [screen, setScreen] = useState<Screen>();

  /** Returns whether the key is the shell's. */
  const filterKey = useEffectEvent(({ terminal }: Screen, event: KeyboardEvent): boolean => {
    if (!event.ctrlKey) return true;
    if (event.key === "." && event.type === "keydown") onLeave();
    // With a selection, the browser copies it.
    return event.key !== "." && !(event.key === "c" && terminal.hasSelection());
  });

  useEffect(() => {
    if (!element.current) return;
    const opened = new Screen(client, uri, element.current, toastError);
    opened.terminal.attachCustomKeyEventHandler((event) => filterKey(opened, event));
    opened.terminal.focus();
    setScreen(opened);
    return () => opened.close();
  }, [client, uri]);

  useEffect(() => {
    if (screen && element.current) screen.terminal.options.theme = themeOf(element.current, isDark);
  }, [screen, isDark]);

  function press({ data, arrow }: (typeof KEYS)[number]) {
    screen?.terminal.input(data ?? `\x1b${screen.terminal.modes.applicationCursorKeysMode ? "O" : "["}${arrow}`);
  }

  return (
    <>
      <div ref={element} className={styles.screen} />
      <div className={styles.keys}>
        {KEYS.map((key) => (
          // The focus stays in the terminal, so the phone's keyboard stays up.
          <Button
            key={key.label}
            aria-label={key.name}
            onMouseDown={(event) => event.preventDefault()}
            onClick={() => press(key)}
          >
            {key.label}
          </Button>
        ))}
      </div>
    </>
  );
}
