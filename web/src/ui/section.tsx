// The parts of a page that is a column of headed lists.
import type { ReactNode } from "react";
import styles from "./section.module.css";

export function Section({ title, action, children }: { title: string; action?: ReactNode; children: ReactNode }) {
  return (
    <section aria-label={title} className={styles.section}>
      <header>
        <h2>{title}</h2>
        {action}
      </header>
      {children}
    </section>
  );
}

export const Items = ({ children }: { children: ReactNode }) => <ul className={styles.items}>{children}</ul>;

interface ItemProps {
  /** What a screen reader calls it, and its heading unless `title` is given. */
  label: string;
  icon: ReactNode;
  /** A link in it covers the whole item. */
  title?: ReactNode;
  actions?: ReactNode;
  children?: ReactNode;
}

export function Item({ label, icon, title = label, actions, children }: ItemProps) {
  return (
    <li aria-label={label}>
      <span className={styles.icon}>{icon}</span>
      <div className={styles.words}>
        <h3>{title}</h3>
        {children}
      </div>
      {actions && <div className={styles.actions}>{actions}</div>}
    </li>
  );
}

/** What stands in the place of a list, or below it. */
export const Note = ({ children }: { children: ReactNode }) => <p className={styles.note}>{children}</p>;

export const Problem = ({ children }: { children: ReactNode }) => <p className={styles.problem}>{children}</p>;

/** Those without a value are left out. */
export function Facts({ facts }: { facts: Record<string, ReactNode> }) {
  return (
    <dl className={styles.facts}>
      {Object.entries(facts).map(
        ([name, value]) =>
          value && (
            <div key={name}>
              <dt>{name}</dt>
              <dd>{value}</dd>
            </div>
          ),
      )}
    </dl>
  );
}
