import { Search } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useRef } from "react";
import { shortcutOf } from "./keys.ts";
import styles from "./search-bar.module.css";
import { useKeydown } from "./use-keydown.ts";

interface SearchBarProps {
  label: string;
  placeholder: string;
  autoFocus?: boolean;
  value: string;
  onChange: (value: string) => void;
  /** Enter or the down arrow asks to go on to the results. */
  onLeave: (event: KeyboardEvent) => void;
  /** The filters. */
  children: ReactNode;
}

/** The strip under a page's header. `/` puts the focus in its field. */
export function SearchBar({ label, onChange, onLeave, children, ...input }: SearchBarProps) {
  const field = useRef<HTMLInputElement>(null);
  useKeydown((event) => {
    if (shortcutOf(event) !== "/") return;
    event.preventDefault();
    field.current?.focus();
  });
  return (
    <div className={styles.tools}>
      <label className={styles.search}>
        <Search />
        <input
          ref={field}
          className="bare"
          type="search"
          aria-label={label}
          {...input}
          onChange={({ target }) => onChange(target.value)}
          onKeyDown={(event) =>
            ["ArrowDown", "Enter"].includes(event.key) && !event.nativeEvent.isComposing && onLeave(event)
          }
        />
      </label>
      {children}
    </div>
  );
}
