// What a session's summary says, in the UI's terms.
import {
  activityOf,
  hasFlag,
  type JsonObject,
  type LimitReached,
  machineOf,
  Meta,
  type ParentInfo,
  type SessionSummary,
  type Spending,
  Status,
} from "hostler/client";
import type { Phase } from "../ui/phase-icon.tsx";

type Subject = { status: number; _meta?: JsonObject };

export const limitOf = ({ _meta }: Subject) => _meta?.[Meta.limit] as LimitReached | undefined;
export const parentOf = ({ _meta }: Subject) => _meta?.[Meta.parent] as ParentInfo | undefined;
export const modelOf = ({ _meta }: Subject) => _meta?.[Meta.model] as string | undefined;
export const spendingOf = ({ _meta }: Subject) => _meta?.[Meta.spending] as Spending | undefined;
export const savedWorkOf = ({ _meta }: Pick<Subject, "_meta">) => _meta?.[Meta.savedWork] as string | undefined;

export const isUnreachable = (subject: Subject): boolean => machineOf(subject)?.isReachable === false;
export const isArchived = (subject: Subject): boolean => hasFlag(subject, Status.isArchived);
export const titleOf = ({ title }: { title: string }): string => title || "Untitled";

export function chatPhaseOf(chat: Subject): Phase {
  if (activityOf(chat) === Status.inputNeeded) return "needsPerson";
  if (activityOf(chat) === Status.inProgress) return "running";
  if (activityOf(chat) === Status.error) return "failed";
  return "idle";
}

/** A session that has finished since the person last looked is "done". */
export function phaseOf(session: SessionSummary): Phase {
  if (isUnreachable(session)) return "unreachable";
  if (limitOf(session)) return "needsPerson";
  const phase = chatPhaseOf(session);
  if (phase !== "idle") return phase;
  if (session.chats?.some((chat) => chatPhaseOf(chat) === "running")) return "running";
  return hasFlag(session, Status.isRead) ? "idle" : "completed";
}

export const isActive = (session: SessionSummary): boolean => ["running", "needsPerson"].includes(phaseOf(session));
