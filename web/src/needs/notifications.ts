// The browser's notifications of what waits for the person, once they have asked for them.
import { useEffect, useRef } from "react";
import { navigate } from "wouter/use-browser-location";
import type { Waiting } from "../host/need-list.ts";
import { titleOf } from "../sessions/facts.ts";
import { useStored } from "../ui/stored.ts";
import { useAction } from "../ui/use-action.ts";
import { describeWaiting } from "./waiting.ts";

const isPermitted = (): boolean => "Notification" in window && Notification.permission === "granted";

export function useNotificationSwitch(): [isOn: boolean, toggle: () => void] {
  const [isWanted, setWanted] = useStored("notify", false);
  const isOn = isWanted && isPermitted();
  const [toggle] = useAction(async () => {
    if (!isOn) await tryNotifying();
    setWanted(!isOn);
  });
  return [isOn, toggle];
}

async function tryNotifying(): Promise<void> {
  const unsupported =
    "This browser gives the page no notifications. They need a desktop browser, on localhost or HTTPS.";
  if (!isSecureContext || !("Notification" in window)) throw new Error(unsupported);
  if ((await Notification.requestPermission()) !== "granted") {
    throw new Error("The browser blocks this page's notifications. Allow them in its site settings.");
  }
  try {
    new Notification("Hostler", { body: "You will be told here when an agent needs you." });
  } catch (cause) {
    throw new Error(unsupported, { cause }); // Android grants the permission, and then refuses
  }
}

/** Shows one for each need that appears while the person looks elsewhere, and takes it back once it is met. */
export function useNotifications(list: Waiting[]): void {
  const [isOn] = useNotificationSwitch();
  const seen = useRef(new Map<string, Notification | undefined>());
  useEffect(() => {
    const before = seen.current;
    const notify = (waiting: Waiting) => (isOn && !document.hasFocus() ? notificationOf(waiting) : undefined);
    seen.current = new Map(list.map((each) => [each.key, before.has(each.key) ? before.get(each.key) : notify(each)]));
    for (const [key, notification] of before) if (!seen.current.has(key)) notification?.close();
  }, [list, isOn]);
}

function notificationOf(waiting: Waiting): Notification {
  const { kind, summary, href } = describeWaiting(waiting);
  // The tag makes several tabs show one between them.
  const notification = new Notification(`${kind}: ${titleOf(waiting.session)}`, { body: summary, tag: waiting.key });
  notification.addEventListener("click", () => {
    window.focus();
    navigate(href);
  });
  return notification;
}
