import { clsx } from "clsx";
import type { LucideIcon } from "lucide-react";
import type { ComponentProps } from "react";
import { Link } from "wouter";
import styles from "./button.module.css";
import { Spinner } from "./spinner.tsx";

export interface ButtonLook {
  variant?: "primary" | "secondary" | "ghost" | "danger";
  size?: "sm" | "md";
  icon?: LucideIcon;
}

type ButtonProps = ButtonLook & ComponentProps<"button"> & { pending?: boolean };

const classOf = ({ variant = "secondary", size }: ButtonLook, className?: string) =>
  clsx(styles.button, styles[variant], size === "sm" && styles.small, className);

export function Button({ variant, size, icon: Icon, pending, className, children, onClick, ...rest }: ButtonProps) {
  return (
    <button
      type="button"
      className={classOf({ variant, size }, className)}
      // A disabled button would lose the keyboard's focus.
      aria-disabled={pending || undefined}
      onClick={pending ? (event) => event.preventDefault() : onClick}
      {...rest}
    >
      {pending ? <Spinner /> : Icon && <Icon />}
      {children}
    </button>
  );
}

export function IconButton({ label, className, ...rest }: ButtonProps & { icon: LucideIcon; label: string }) {
  return (
    <Button variant="ghost" aria-label={label} title={label} className={clsx(styles.square, className)} {...rest} />
  );
}

type ButtonLinkProps = ButtonLook & Omit<ComponentProps<"a">, "href"> & { href: string };

export function ButtonLink({ variant, size, icon: Icon, className, children, ...rest }: ButtonLinkProps) {
  return (
    <Link className={classOf({ variant, size }, clsx(!children && styles.square, className))} {...rest}>
      {Icon && <Icon />}
      {children}
    </Link>
  );
}
