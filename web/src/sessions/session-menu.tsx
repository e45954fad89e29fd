// What can be done to a session as a whole, from its row, its page or the palette.
import { Archive, ArchiveRestore, Download, Pencil, SquareTerminal, Trash2 } from "lucide-react";
import { useState } from "react";
import { type Connection, useClient } from "../host/connection.ts";
import { Boundary } from "../ui/boundary.tsx";
import { ConfirmDialog } from "../ui/dialog.tsx";
import { Field } from "../ui/field.tsx";
import { lazyView } from "../ui/lazy-view.ts";
import type { MenuItem } from "../ui/menu.tsx";
import { Store, useStore } from "../ui/store.ts";
import { toast } from "../ui/toast.tsx";
import { setArchived } from "./archive.ts";
import { isArchived, savedWorkOf, titleOf } from "./facts.ts";
import type { Subject, SubjectDialogProps } from "./subject.ts";

const DIALOGS = {
  rename: RenameDialog,
  delete: DeleteDialog,
  export: lazyView(async () => (await import("./export-dialog.tsx")).ExportDialog),
  ownCli: lazyView(async () => (await import("./own-cli-dialog.tsx")).OwnCliDialog),
};

/** Outside the rows, since a row can scroll away or move while its dialog is open. */
const openDialog = new Store<(Omit<SubjectDialogProps, "onClose"> & { kind: keyof typeof DIALOGS }) | undefined>(
  undefined,
);

function dialogItems(noun: SubjectDialogProps["noun"], subject: Subject) {
  const opener = (kind: keyof typeof DIALOGS) => () => openDialog.set({ kind, noun, subject });
  const ownCli = `Continue ${noun === "chat" ? "this chat " : ""}in the agent’s CLI`;
  return {
    others: [
      { label: `Rename ${noun}`, icon: Pencil, onSelect: opener("rename") },
      { label: `Export ${noun}`, icon: Download, onSelect: opener("export") },
      { label: ownCli, icon: SquareTerminal, onSelect: opener("ownCli") },
    ],
    remove: { label: `Delete ${noun}`, icon: Trash2, danger: true, onSelect: opener("delete") },
  };
}

export function sessionMenu(connection: Connection, subject: Subject): MenuItem[] {
  const { others, remove } = dialogItems("session", subject);
  const archived = isArchived(subject);
  const archive = {
    label: archived ? "Unarchive session" : "Archive session",
    icon: archived ? ArchiveRestore : Archive,
    onSelect: () => setArchived(connection, subject, !archived),
  };
  return [...others, archive, remove];
}

export function chatMenu(subject: Subject): MenuItem[] {
  const { others, remove } = dialogItems("chat", subject);
  return [...others, remove];
}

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
