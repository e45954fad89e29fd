import type { LucideIcon } from "lucide-react";
import { useId } from "react";
import { Link } from "wouter";
import { Badge } from "./badge.tsx";
import styles from "./tabs.module.css";

interface Tab {
  href: string;
  label: string;
  icon?: LucideIcon;
  current: boolean;
  count?: number;
}

/** Each tab has an address, so they are links. */
export function Tabs({ label, tabs }: { label: string; tabs: Tab[] }) {
  return (
    <nav aria-label={label} className={styles.tabs}>
      {tabs.map(({ href, label, icon: Icon, current, count }) => (
        <Link key={label} href={href} aria-current={current ? "page" : undefined}>
          {Icon && <Icon />}
          {label}
          {!!count && <Badge>{count}</Badge>}
        </Link>
      ))}
    </nav>
  );
}

interface SegmentedProps<Value> {
  label: string;
  value: Value;
  onChange: (value: Value) => void;
  options: readonly { value: Value; label: string; icon?: LucideIcon }[];
}

export function Segmented<Value extends string>({ label, value, onChange, options }: SegmentedProps<Value>) {
  const name = useId();
  return (
    <div role="radiogroup" aria-label={label} className={styles.segmented}>
      {options.map(({ icon: Icon, ...option }) => (
        <label key={option.value}>
          <input type="radio" name={name} checked={option.value === value} onChange={() => onChange(option.value)} />
          {Icon && <Icon />}
          {option.label}
        </label>
      ))}
    </div>
  );
}
