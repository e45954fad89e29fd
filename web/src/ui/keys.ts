// What the keyboard does in lists, and when a plain letter counts as a shortcut.
type Keystroke = Pick<KeyboardEvent, "key" | "target" | "ctrlKey" | "metaKey" | "altKey" | "defaultPrevented">;

export const MODIFIER = /Mac|iPhone|iPad/.test(navigator.userAgent) ? "⌘" : "Ctrl";

const TAKES_KEYS = "input:not([type=checkbox], [type=radio]), textarea, select, [contenteditable], dialog, [role=menu]";
const STEPS: Record<string, number> = { ArrowDown: 1, ArrowUp: -1, j: 1, k: -1 };

/** The key, unless it is being typed, comes with a modifier or has been handled. */
export function shortcutOf({ key, target, ctrlKey, metaKey, altKey, defaultPrevented }: Keystroke): string | undefined {
  const isTyped = target instanceof Element && target.closest(TAKES_KEYS);
  return isTyped || ctrlKey || metaKey || altKey || defaultPrevented ? undefined : key;
}

/** How far a key moves along a list. */
export const stepOf = (key: string | undefined): number | undefined => STEPS[key ?? ""];

/** Moves the focus along the elements that match, and stops at the ends. Says whether there were any. */
export function moveFocus(list: ParentNode, selector: string, step: number): boolean {
  const items = [...list.querySelectorAll<HTMLElement>(selector)];
  const place = items.findIndex((item) => item.contains(document.activeElement));
  items[place < 0 ? 0 : place + step]?.focus();
  return items.length > 0;
}

/** The place in a menu to which an arrow key leads, round the ends. */
export function placeAfterKey(key: string, place: number, count: number): number | undefined {
  const step = key.startsWith("Arrow") ? STEPS[key] : undefined;
  return step && count > 0 ? ((place < 0 && step < 0 ? 0 : place) + step + count) % count : undefined;
}
