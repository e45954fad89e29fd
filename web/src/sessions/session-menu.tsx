// What can be done to a session as a whole, from its row, its page or the palette.
import type { SessionState } from "hostler/client";
import { Archive, ArchiveRestore, Pencil, Trash2 } from "lucide-react";
import { useState } from "react";
import { type Connection, useClient } from "../host/connection.ts";
import { ConfirmDialog } from "../ui/dialog.tsx";
import { Field } from "../ui/field.tsx";
import type { MenuItem } from "../ui/menu.tsx";
import { Store, useStore } from "../ui/store.ts";
import { toast } from "../ui/toast.tsx";
import { setArchived } from "./archive.ts";
import { isArchived, savedWorkOf, titleOf } from "./facts.ts";

/** A session, or one of its peer chats. */
export type Subject = Pick<SessionState, "title" | "status"> & { resource: string };

/** Outside the rows, since a row can scroll away or move while its dialog is open. */
const openDialog = new Store<{ kind: "rename" | "delete"; noun: "session" | "chat"; subject: Subject } | undefined>(
  undefined,
);

export function sessionMenu(connection: Connection, subject: Subject): MenuItem[] {
  const archived = isArchived(subject);
  return [
    {
      label: "Rename session",
      icon: Pencil,
      onSelect: () => openDialog.set({ kind: "rename", noun: "session", subject }),
    },
    {
      label: archived ? "Unarchive session" : "Archive session",
      icon: archived ? ArchiveRestore : Archive,
      onSelect: () => setArchived(connection, subject, !archived),
    },
    {
      label: "Delete session",
      icon: Trash2,
      danger: true,
      onSelect: () => openDialog.set({ kind: "delete", noun: "session", subject }),
    },
  ];
}

export const chatMenu = (subject: Subject): MenuItem[] => [
  { label: "Rename chat", icon: Pencil, onSelect: () => openDialog.set({ kind: "rename", noun: "chat", subject }) },
  {
    label: "Delete chat",
    icon: Trash2,
    danger: true,
    onSelect: () => openDialog.set({ kind: "delete", noun: "chat", subject }),
  },
];

export function SessionDialogs() {
  const open = useStore(openDialog);
  if (!open) return null;
  const Shown = open.kind === "rename" ? RenameDialog : DeleteDialog;
  return <Shown noun={open.noun} subject={open.subject} onClose={() => openDialog.set(undefined)} />;
}

interface SubjectDialogProps {
  noun: "session" | "chat";
  subject: Subject;
  onClose: () => void;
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
