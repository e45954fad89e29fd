// Offers files after `@` and commands after a leading `/`.
import type { ResultOf } from "hostler/client";
import { File, Folder, SquareSlash } from "lucide-react";
import { type KeyboardEvent, useId, useState } from "react";
import { useRequest } from "../../host/request.ts";
import { placeAfterKey } from "../../ui/keys.ts";
import { useChat } from "../chat-context.ts";
import styles from "./completions.module.css";

type Item = ResultOf<"completions">["items"][number];

export interface Completion extends Pick<Item, "attachment"> {
  word: string;
  /** The whole text with the word in it. */
  text: string;
  caret: number;
}

const MAX_WORD_LENGTH = 1024;

/** The word that the caret is in, if it asks for completion. */
function triggerAt(text: string, caret: number): { start: number; end: number; typed: string } | undefined {
  const typed =
    text
      .slice(Math.max(0, caret - MAX_WORD_LENGTH), caret)
      .split(/\s/)
      .at(-1) ?? "";
  const start = caret - typed.length;
  if (!typed.startsWith("@") && !(typed.startsWith("/") && start === 0)) return undefined;
  const [tail = ""] = text.slice(caret, caret + MAX_WORD_LENGTH).split(/\s/, 1);
  return { start, end: caret + tail.length, typed };
}

/** `caret` is absent while the field has no focus. `onKeyDown` says whether it has used the key. */
export function useCompletions(text: string, caret: number | undefined, onAccept: (completion: Completion) => void) {
  const { chat } = useChat();
  const listId = useId();
  const [choice, setChoice] = useState<{ typed?: string; place: number; isDismissed?: boolean }>({ place: 0 });
  const trigger = caret === undefined ? undefined : triggerAt(text, caret);
  const typed = trigger?.typed;
  if (choice.typed !== typed) setChoice({ typed, place: 0 });

  const { data, latest } = useRequest(
    "completions",
    typed === undefined ? undefined : { channel: chat, kind: "userMessage", text: typed, offset: typed.length },
  );
  // The last answer stays until the next comes, less what no longer fits, so that a quick Enter picks nothing stale.
  const fits = ({ insertText }: Item) =>
    insertText[0] === typed?.[0] && insertText.toLowerCase().includes(typed?.slice(1).toLowerCase() ?? "");
  const items = (!choice.isDismissed && (data?.items ?? latest?.items.filter(fits))) || [];
  const place = Math.min(choice.place, items.length - 1);

  const accept = (item: Item | undefined) => {
    if (!item || !trigger) return;
    const word = item.insertText.trimEnd();
    const head = `${text.slice(0, trigger.start)}${word} `;
    const tail = text.slice(trigger.end).replace(/^ /, "");
    onAccept({ word, attachment: item.attachment, text: head + tail, caret: head.length });
  };

  const onKeyDown = ({ key, shiftKey }: KeyboardEvent): boolean => {
    if (items.length === 0 || shiftKey) return false;
    if (key === "Enter" || key === "Tab") accept(items[place]);
    else if (key === "Escape") setChoice({ ...choice, isDismissed: true });
    else if (key !== "ArrowUp" && key !== "ArrowDown") return false;
    else setChoice({ ...choice, place: placeAfterKey(key, place, items.length) ?? 0 });
    return true;
  };

  const isOpen = items.length > 0;
  return {
    onKeyDown,
    fieldProps: {
      "aria-autocomplete": "list",
      "aria-controls": isOpen ? listId : undefined,
      "aria-activedescendant": isOpen ? `${listId}-${place}` : undefined,
    } as const,
    list: isOpen && <List id={listId} items={items} place={place} onPick={accept} />,
  };
}

function reveal(element: HTMLElement | null): void {
  element?.scrollIntoView({ block: "nearest" });
}

function List({
  id,
  items,
  place,
  onPick,
}: {
  id: string;
  items: Item[];
  place: number;
  onPick: (item: Item) => void;
}) {
  return (
    // The field keeps the focus.
    <ul
      id={id}
      role="listbox"
      aria-label="Completions"
      tabIndex={0}
      className={styles.list}
      onMouseDown={(event) => event.preventDefault()}
    >
      {items.map((item, index) => {
        const { type, label, displayKind, _meta } = item.attachment;
        const Icon = type === "simple" ? SquareSlash : displayKind === "directory" ? Folder : File;
        const hints = [_meta?.argumentHint, _meta?.description].filter((hint) => typeof hint === "string");
        const path = item.insertText.slice(1);
        return (
          <li
            key={item.insertText}
            id={`${id}-${index}`}
            ref={index === place ? reveal : undefined}
            role="option"
            aria-selected={index === place}
            onClick={() => onPick(item)}
          >
            <Icon /> {label} <small>{type === "simple" ? hints.join(" · ") : path !== label && path}</small>
          </li>
        );
      })}
    </ul>
  );
}
