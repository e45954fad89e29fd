import type { ComponentProps, KeyboardEvent } from "react";

/** Ctrl or ⌘ with Enter submits it from any field, unless its submit button is disabled or pending. */
export function Form({ onSubmit, ...rest }: Omit<ComponentProps<"form">, "onSubmit"> & { onSubmit?: () => void }) {
  return (
    <form
      {...rest}
      onKeyDown={submitOnModifiedEnter}
      onSubmit={(event) => {
        event.preventDefault();
        // A dialog's form may stand within another.
        event.stopPropagation();
        onSubmit?.();
      }}
    />
  );
}

function submitOnModifiedEnter(event: KeyboardEvent<HTMLFormElement>): void {
  if (event.key !== "Enter" || !(event.metaKey || event.ctrlKey) || event.defaultPrevented) return;
  event.preventDefault();
  event.currentTarget.querySelector<HTMLElement>("[type=submit]")?.click();
}
