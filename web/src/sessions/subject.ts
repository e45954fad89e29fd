import type { SessionState } from "hostler/client";

/** A session, or one of its peer chats. */
export type Subject = Pick<SessionState, "title" | "status"> & { resource: string };

export interface SubjectDialogProps {
  noun: "session" | "chat";
  subject: Subject;
  onClose: () => void;
}
