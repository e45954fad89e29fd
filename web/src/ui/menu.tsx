import { clsx } from "clsx";
import { Check, ChevronDown, Ellipsis, type LucideIcon } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useId, useState } from "react";
import { Button, type ButtonLook, IconButton } from "./button.tsx";
import styles from "./overlays.module.css";
import { placeAfterKey } from "./keys.ts";

export interface MenuItem {
  label: string;
  description?: string;
  icon?: LucideIcon;
  onSelect: () => void;
  danger?: boolean;
  /** Makes it one of a set of choices. */
  checked?: boolean;
  disabled?: boolean;
}

interface MenuProps extends ButtonLook {
  label: string;
  /** Shown on the button. Without it, the button is only an icon. */
  text?: ReactNode;
  className?: string;
  items: (MenuItem | false | undefined | null)[];
}

export function Menu({ label, text, icon, items, ...look }: MenuProps) {
  const id = useId();
  const [isOpen, setOpen] = useState(false);
  const trigger = { ...look, popoverTarget: id, "aria-haspopup": "menu", "aria-expanded": isOpen } as const;
  const shown = isOpen ? items.filter((item) => !!item) : [];
  return (
    <>
      {text === undefined ? (
        <IconButton icon={icon ?? Ellipsis} label={label} {...trigger} />
      ) : (
        <Button variant="ghost" icon={icon} title={label} {...trigger}>
          <span className="sr-only">{label}: </span>
          {text}
          <ChevronDown className={styles.chevron} />
        </Button>
      )}
      <div
        id={id}
        popover="auto"
        role="menu"
        tabIndex={-1}
        aria-label={label}
        className={styles.menu}
        onBeforeToggle={({ newState }) => setOpen(newState === "open")}
        onToggle={({ newState, currentTarget }) => newState === "open" && enabledItems(currentTarget)[0]?.focus()}
        onKeyDown={onMenuKey}
      >
        {shown.map((item, index) => (
          <Item key={index} item={item} menuId={id} />
        ))}
      </div>
    </>
  );
}

function Item({ item, menuId }: { item: MenuItem; menuId: string }) {
  const { label, description, icon: Icon, onSelect, danger, checked, disabled } = item;
  return (
    <button
      type="button"
      tabIndex={-1}
      {...(checked === undefined ? { role: "menuitem" } : { role: "menuitemradio", "aria-checked": checked })}
      disabled={disabled}
      className={clsx(styles.item, danger && styles.danger)}
      onClick={() => {
        document.getElementById(menuId)?.hidePopover();
        onSelect();
      }}
    >
      {Icon && <Icon />}
      <span>
        {label}
        {description && <small>{description}</small>}
      </span>
      {checked && <Check />}
    </button>
  );
}

const enabledItems = (menu: HTMLElement) => [...menu.querySelectorAll<HTMLElement>("button:enabled")];

function onMenuKey(event: KeyboardEvent<HTMLElement>): void {
  const menu = event.currentTarget;
  // The keys of a list around the menu are not for it.
  event.stopPropagation();
  if (event.key === "Tab") return menu.hidePopover();
  const items = enabledItems(menu);
  const focused = items.findIndex((item) => item === document.activeElement);
  const place = placeAfterKey(event.key, focused, items.length);
  if (place === undefined) return;
  event.preventDefault();
  items[place]?.focus();
}
