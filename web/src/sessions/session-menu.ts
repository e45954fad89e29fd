// What can be done to a session as a whole, from its row, its page or the palette.
import { Archive, ArchiveRestore, Download, Pencil, SquareTerminal, Trash2 } from "lucide-react";
import type { Connection } from "../host/connection.ts";
import type { MenuItem } from "../ui/menu.tsx";
import { setArchived } from "./archive.ts";
import { isArchived } from "./facts.ts";
import { type DialogKind, openDialog } from "./session-dialogs.tsx";
import type { Subject, SubjectDialogProps } from "./subject.ts";

function dialogItems(noun: SubjectDialogProps["noun"], subject: Subject) {
  const opener = (kind: DialogKind) => () => openDialog.set({ kind, noun, subject });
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
