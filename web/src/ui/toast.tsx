import { messageOf } from "hostler/client";
import { CircleAlert, X } from "lucide-react";
import { useEffect, useRef } from "react";
import { Button, IconButton } from "./button.tsx";
import { WithCommands } from "./with-commands.tsx";
import styles from "./overlays.module.css";
import { Store, useStore } from "./store.ts";

interface ToastOptions {
  tone?: "danger";
  action?: { label: string; run(): void };
  /** It stays until it is dismissed. */
  sticky?: boolean;
}

type Toast = ToastOptions & { text: string };

const MOST_SHOWN = 3;
const SHOWN_MS = 8000;

const toasts = new Store<Toast[]>([]);
const dismiss = (gone: Toast) => toasts.set(toasts.get().filter((each) => each !== gone));

export function toast(text: string, options: ToastOptions = {}): void {
  const added = { ...options, text };
  toasts.set([...toasts.get().filter((each) => each.text !== text), added].slice(-MOST_SHOWN));
  if (!options.sticky) setTimeout(() => dismiss(added), options.action ? 2 * SHOWN_MS : SHOWN_MS);
}

export const toastError = (error: unknown): void => toast(messageOf(error), { tone: "danger" });

export function Toasts() {
  const shown = useStore(toasts);
  const region = useRef<HTMLDivElement>(null);
  // Showing it anew lifts it above a dialog that has opened since.
  useEffect(() => {
    region.current?.togglePopover(false);
    region.current?.togglePopover(shown.length > 0);
  }, [shown]);
  return (
    <div ref={region} popover="manual" className={styles.toasts}>
      {shown.map((each) => (
        <div key={each.text} role={each.tone ? "alert" : "status"} className={styles.toast}>
          {each.tone && <CircleAlert className={styles.danger} />}
          <p>
            <WithCommands text={each.text} />
          </p>
          {each.action && (
            <Button
              size="sm"
              onClick={() => {
                dismiss(each);
                each.action?.run();
              }}
            >
              {each.action.label}
            </Button>
          )}
          <IconButton size="sm" icon={X} label="Dismiss" onClick={() => dismiss(each)} />
        </div>
      ))}
    </div>
  );
}
