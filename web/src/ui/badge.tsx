import { clsx } from "clsx";
import type { ComponentProps } from "react";
import styles from "./marks.module.css";

type BadgeProps = ComponentProps<"span"> & { tone?: "neutral" | "accent" | "success" | "warning" | "danger" };

export function Badge({ tone = "neutral", className, ...rest }: BadgeProps) {
  return <span className={clsx(styles.badge, styles[tone], className)} {...rest} />;
}
