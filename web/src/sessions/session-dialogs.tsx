import { useState } from "react";
import { useClient } from "../host/connection.ts";
import { Boundary } from "../ui/boundary.tsx";
import { ConfirmDialog } from "../ui/dialog.tsx";
import { Field } from "../ui/field.tsx";
import { lazyView } from "../ui/lazy-view.ts";
import { Store, useStore } from "../ui/store.ts";
import { toast } from "../ui/toast.tsx";
import { savedWorkOf, titleOf } from "./facts.ts";
import type { SubjectDialogProps } from "./subject.ts";

const DIALOGS = {
  rename: RenameDialog,
  delete: DeleteDialog,
  export: lazyView(async () => (await import("./export-dialog.tsx")).ExportDialog),
  ownCli: lazyView(async () => (await import("./own-cli-dialog.tsx")).OwnCliDialog),
};

export type DialogKind = keyof typeof DIALOGS;

/** Outside the rows, since a row can scroll away or move while its dialog is open. */
export const openDialog = new Store<(Omit<SubjectDialogProps, "onClose"> & { kind: DialogKind }) | undefined>(
  undefined,
);

export function SessionDialogs() {
  const open = useStore(openDialog);
  if (!open) return null;
  const Shown = DIALOGS[open.kind];
  return (
    <Boundary isQuiet>
      <Shown noun={open.noun} subject={open.subject} onClose={() => openDialog.set(undefined)} />
    </Boundary>
  );
}

function RenameDialog({ noun, subject, onClose }: SubjectDialogProps) {
  const client = useClient();
  const [title, setTitle] = useState(subject.title);
  const rename = () => client.dispatch(subject.resource, { type: "session/titleChanged", title: title.trim() });
  return (
    <ConfirmDialog title={`Rename ${noun}`} action="Rename" onConfirm={rename} onClose={onClose}>
      <Field label="Title">
        <input
          required
          pattern=".*\S.*"
          value={title}
          onChange={({ target }) => setTitle(target.value)}
          onFocus={({ target }) => target.select()}
        />
      </Field>
    </ConfirmDialog>
  );
}

function DeleteDialog({ noun, subject, onClose }: SubjectDialogProps) {
  const client = useClient();
  const remove = async () => {
    const method = noun === "session" ? "disposeSession" : "disposeChat";
    const savedWork = savedWorkOf((await client.request(method, { channel: subject.resource })) ?? {});
    if (savedWork) toast(savedWork, { sticky: true });
  };
  return (
    <ConfirmDialog danger title={`Delete “${titleOf(subject)}”?`} action="Delete" onConfirm={remove} onClose={onClose}>
      <p>
        Its history is deleted for good, and a running turn is stopped. Your files stay, and work in a worktree is saved
        to a branch first.
      </p>
    </ConfirmDialog>
  );
}
