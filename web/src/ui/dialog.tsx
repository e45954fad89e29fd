import { clsx } from "clsx";
import { X } from "lucide-react";
import { type ComponentProps, type ReactNode, type SyntheticEvent, useId, useLayoutEffect, useRef } from "react";
import { Button, IconButton } from "./button.tsx";
import { Form } from "./form.tsx";
import styles from "./overlays.module.css";
import { useAction } from "./use-action.ts";

/** Modal for as long as it is mounted. Escape, or a click outside, calls `onClose`. */
export function Modal({
  className,
  onClose,
  ...rest
}: Omit<ComponentProps<"dialog">, "onClose"> & { onClose: () => void }) {
  const ref = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const dialog = ref.current;
    dialog?.showModal();
    dialog?.querySelector<HTMLElement>("input, textarea, select")?.focus();
    // Closing it before it is removed gives the focus back.
    return () => dialog?.close();
  }, []);
  const onLeave = (event: SyntheticEvent) => event.target === ref.current && onClose();
  return (
    <dialog
      ref={ref}
      closedby="any"
      className={clsx(styles.modal, className)}
      // `close` comes late enough to shut a dialog that the next key has opened, but `cancel` does not always come.
      onCancel={onLeave}
      onClose={onLeave}
      {...rest}
    />
  );
}

interface DialogProps {
  title: string;
  onClose: () => void;
  /** Called on Enter, and by a button of type `submit`. */
  onSubmit?: () => void;
  actions?: ReactNode;
  wide?: boolean;
  children?: ReactNode;
}

export function Dialog({ title, onClose, onSubmit, actions, wide, children }: DialogProps) {
  const titleId = useId();
  return (
    <Modal aria-labelledby={titleId} className={clsx(wide && styles.wide)} onClose={onClose}>
      <Form className={styles.dialog} onSubmit={onSubmit}>
        <h2 id={titleId}>{title}</h2>
        <div className={styles.body}>{children}</div>
        {actions && <div className={styles.actions}>{actions}</div>}
        <IconButton className={styles.close} icon={X} size="sm" label="Close" onClick={onClose} />
      </Form>
    </Modal>
  );
}

interface ConfirmDialogProps extends Pick<DialogProps, "title" | "onClose" | "children"> {
  /** The label of the button that goes ahead. */
  action: string;
  danger?: boolean;
  /** The dialog closes once this succeeds. */
  onConfirm: () => Promise<unknown>;
}

export function ConfirmDialog({ action, danger, onConfirm, ...dialog }: ConfirmDialogProps) {
  const [confirm, pending] = useAction(async () => {
    await onConfirm();
    dialog.onClose();
  });
  const actions = (
    <>
      <Button onClick={dialog.onClose}>Cancel</Button>
      <Button type="submit" variant={danger ? "danger" : "primary"} pending={pending}>
        {action}
      </Button>
    </>
  );
  return <Dialog {...dialog} onSubmit={confirm} actions={actions} />;
}
