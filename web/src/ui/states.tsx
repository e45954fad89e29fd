// What a view shows in place of its content.
import { messageOf } from "hostler/client";
import { type LucideIcon, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "./button.tsx";
import { WithCommands } from "./with-commands.tsx";
import { Spinner } from "./spinner.tsx";
import styles from "./states.module.css";

interface EmptyStateProps {
  icon: LucideIcon;
  title: string;
  actions?: ReactNode;
  children?: ReactNode;
}

export function EmptyState({ icon: Icon, title, actions, children }: EmptyStateProps) {
  return (
    <div className={styles.state}>
      <span className={styles.icon}>
        <Icon />
      </span>
      <h2>{title}</h2>
      {children && <div className={styles.text}>{children}</div>}
      {actions && <div className={styles.actions}>{actions}</div>}
    </div>
  );
}

interface ErrorStateProps {
  error: unknown;
  title?: string;
  onRetry?: () => void;
}

export function ErrorState({ error, title = "This could not be loaded", onRetry }: ErrorStateProps) {
  return (
    <EmptyState icon={TriangleAlert} title={title} actions={onRetry && <Button onClick={onRetry}>Try again</Button>}>
      <p role="alert">
        <WithCommands text={messageOf(error)} />
      </p>
    </EmptyState>
  );
}

export function Loading({ label = "Loading" }: { label?: string }) {
  return (
    <output className={styles.loading}>
      <Spinner />
      {label}
    </output>
  );
}
