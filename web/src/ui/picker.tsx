import { ChevronRight, Search } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useEffect, useId, useState } from "react";
import { Modal } from "./dialog.tsx";
import { placeAfterKey } from "./keys.ts";
import styles from "./picker.module.css";

export interface Choice {
  id: string;
  label: string;
  icon: ReactNode;
  detail?: ReactNode;
  onPick: () => void;
  /** What Tab does, and the arrow at the end of its row. */
  onComplete?: () => void;
}

interface PickerProps {
  label: string;
  placeholder: string;
  query: string;
  onQuery: (query: string) => void;
  choices: Choice[];
  /** The choices are still those of an earlier query, so no key may take one. */
  isStale?: boolean;
  empty?: string;
  footer?: ReactNode;
  onClose: () => void;
}

/** A search field above a list of choices. Picking one closes it. */
export function Picker({ label, placeholder, query, onQuery, choices, isStale, empty, footer, onClose }: PickerProps) {
  const listId = useId();
  const [mark, setMark] = useState({ query, id: "" });
  const place = Math.max(0, mark.query === query ? choices.findIndex(({ id }) => id === mark.id) : 0);
  const active = choices[place];
  const activeId = active && `${listId}-${place}`;
  useEffect(() => {
    document.getElementById(activeId ?? "")?.scrollIntoView({ block: "nearest" });
  }, [activeId]);

  const pick = (choice: Choice) => {
    onClose();
    choice.onPick();
  };
  const onKeyDown = (event: KeyboardEvent) => {
    const next = choices[placeAfterKey(event.key, place, choices.length) ?? -1];
    const act = event.key === "Enter" ? active && (() => pick(active)) : event.key === "Tab" && active?.onComplete;
    if (event.nativeEvent.isComposing || !(next || act)) return;
    event.preventDefault();
    if (next) setMark({ query, id: next.id });
    else if (act && !isStale) act();
  };

  return (
    <Modal aria-label={label} className={styles.picker} onClose={onClose}>
      <div className={styles.search}>
        <Search />
        <input
          className="bare"
          role="combobox"
          aria-label={label}
          aria-expanded={choices.length > 0}
          aria-controls={listId}
          aria-activedescendant={activeId}
          autoComplete="off"
          autoCapitalize="off"
          spellCheck={false}
          placeholder={placeholder}
          value={query}
          onChange={({ target }) => onQuery(target.value)}
          onKeyDown={onKeyDown}
        />
      </div>
      <div
        id={listId}
        role="listbox"
        aria-label="Matches"
        aria-busy={isStale}
        onMouseDown={(event) => event.preventDefault()}
        hidden={!active}
        className={styles.list}
      >
        {choices.map((choice, index) => (
          <button
            key={choice.id}
            id={`${listId}-${index}`}
            type="button"
            role="option"
            tabIndex={-1}
            aria-selected={choice === active}
            onPointerMove={() => setMark({ query, id: choice.id })}
            onClick={({ target }) => (isDescent(target) ? choice.onComplete?.() : pick(choice))}
          >
            {choice.icon}
            <span>{choice.label}</span>
            <small>{choice.detail}</small>
            {choice.onComplete && <ChevronRight data-descends className={styles.descend} />}
          </button>
        ))}
      </div>
      {!active && !isStale && <output className={styles.empty}>{empty}</output>}
      {footer && <div className={styles.footer}>{footer}</div>}
    </Modal>
  );
}

const isDescent = (target: EventTarget): boolean => target instanceof Element && !!target.closest("[data-descends]");
