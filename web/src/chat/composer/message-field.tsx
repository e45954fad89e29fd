import { type ClipboardEvent, type KeyboardEvent, type RefObject, useEffect, useState } from "react";
import { flushSync } from "react-dom";
import { useMediaQuery } from "../../ui/media.ts";
import { useChat } from "../chat-context.ts";
import { useCompletions } from "./completions.tsx";
import { cancelEdit, changeDraft, type Draft } from "./draft.ts";

/** Safari ends a composition before its Enter arrives, which then has only this to tell it by. */
const IME_KEY_CODE = 229;

interface MessageFieldProps {
  ref: RefObject<HTMLTextAreaElement | null>;
  draft: Draft;
  placeholder: string;
  readOnly: boolean;
  /** The turn waits for an approval or an answer. */
  isBlocked: boolean;
  onEnter: (withModifier: boolean) => void;
  onFiles: (files: File[]) => void;
}

export function MessageField({ ref, draft, isBlocked, onEnter, onFiles, ...rest }: MessageFieldProps) {
  const { chat } = useChat();
  const [caret, setCaret] = useState<number>();
  // A phone's keyboard has no Shift+Enter, and covers half the chat when it opens unasked.
  const isTouch = useMediaQuery("(pointer: coarse)");

  // A form that has been answered takes the focus with it, and the next words would count as the page's shortcuts.
  useEffect(() => {
    if (!isBlocked && !isTouch && document.activeElement === document.body) ref.current?.focus();
  }, [ref, isBlocked, isTouch]);

  const completions = useCompletions(draft.text, caret, ({ text, caret, ...mention }) => {
    flushSync(() => changeDraft(chat, (old) => ({ ...old, text, mentions: [...old.mentions, mention] })));
    ref.current?.setSelectionRange(caret, caret);
    setCaret(caret);
  });

  const onKeyDown = (event: KeyboardEvent) => {
    if (event.nativeEvent.isComposing || event.keyCode === IME_KEY_CODE) return;
    if (completions.onKeyDown(event)) return event.preventDefault();
    if (event.key === "Escape" && draft.editing) return cancelEdit(chat);
    const withModifier = event.ctrlKey || event.metaKey;
    if (event.key !== "Enter" || event.shiftKey || event.altKey || (isTouch && !withModifier)) return;
    event.preventDefault();
    onEnter(withModifier);
  };

  const onPaste = (event: ClipboardEvent) => {
    const { files, types } = event.clipboardData;
    // Office programs add a picture of the text that was copied.
    if (files.length === 0 || (types.includes("text/plain") && types.includes("text/html"))) return;
    event.preventDefault();
    onFiles([...files]);
  };

  return (
    <>
      <textarea
        ref={ref}
        className="bare"
        aria-label="Message"
        dir="auto"
        rows={2}
        autoFocus={!isTouch}
        value={draft.text}
        onChange={({ target: { value: text, selectionStart } }) => {
          changeDraft(chat, (old) => ({ ...old, text }));
          setCaret(selectionStart);
        }}
        onSelect={({ currentTarget }) => setCaret(currentTarget.selectionStart)}
        onBlur={() => setCaret(undefined)}
        onKeyDown={onKeyDown}
        onPaste={onPaste}
        {...completions.fieldProps}
        {...rest}
      />
      {completions.list}
    </>
  );
}
