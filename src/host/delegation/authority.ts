// When one chat's agent needs a person's word to create, message, read or delete another chat.
import { Choice, exceedsLevel, type PermissionLevel, type TaskTerms } from "../../protocol/extensions.ts";
import type { Chat } from "../../store/records.ts";
import type { WiderChoice } from "../confirmations.ts";
import type { Host } from "../host.ts";
import { sessionChoice } from "../permissions.ts";
import { levelOf } from "../session-config.ts";
import { rootOf, sessionOf } from "../targets.ts";
import { runningTurn } from "../turns.ts";
import { isReply } from "./assignments.ts";
import { getTask, updateTask, withTerms } from "./tasks.ts";

export type Intent =
  | { kind: "createSession"; project: string; level: PermissionLevel }
  /** The caller moves itself, at its own level. */
  | { kind: "move"; project: string }
  /** For `createChat`, the target is any chat of the session that gets the new one. */
  | { kind: "createChat" | "message" | "delete" | "merge" | "read" | "label"; target: Chat };

export interface Objection {
  /** Why this call asks although the caller's usual ones may not. */
  warnings: string[];
  wider: WiderChoice[];
}

/** Absent when the caller may go ahead. */
export function objectionTo(host: Host, caller: Chat, tool: string, intent: Intent): Objection | undefined {
  if (intent.kind === "message" && isReply(host, caller, intent.target.id)) return undefined;
  const session = sessionOf(host, caller);
  const task = getTask(host, runningTurn(caller).cause.task);
  const level =
    "level" in intent ? intent.level : levelOf("target" in intent ? sessionOf(host, intent.target) : session);
  const givesWork = intent.kind === "createSession" || intent.kind === "createChat" || intent.kind === "message";

  const isOutside = !isWithinReach(host, caller, intent);
  const widens =
    givesWork && exceedsLevel(level, levelOf(session)) && (!task.grantLevel || exceedsLevel(level, task.grantLevel));
  const warnings = [
    ...(isOutside ? ["It is outside this chat's project and tree."] : []),
    ...(widens ? [`Its permission level, ${level}, is above this chat's, ${levelOf(session)}.`] : []),
  ];
  const forTask = (label: string, terms: TaskTerms) => ({
    id: Choice.allowTask,
    label,
    grant: () => void updateTask(host, task.id, (old) => withTerms(old, terms)),
  });
  if (isOutside) return { warnings, wider: [] };
  if (widens) {
    return { warnings, wider: [forTask(`Allow delegation up to ${level} for this task`, { grantLevel: level })] };
  }

  const key = `hostTool:${tool}`;
  const isAllowed = levelOf(session) === "full" || session.allowed.includes(key) || (givesWork && task.allowDelegation);
  if (intent.kind === "read" || intent.kind === "label" || isAllowed) return undefined;
  const forSession = sessionChoice(host, session.id, { key, label: `Allow ${tool} in this session` });
  return {
    warnings,
    wider: givesWork
      ? [forTask("Allow delegation for this task", { allowDelegation: true }), forSession]
      : [forSession],
  };
}

export function isWithinReach(host: Host, caller: Chat, intent: Intent): boolean {
  const { project } = sessionOf(host, caller);
  if ("project" in intent) return intent.project === project;
  const { target } = intent;
  if (sessionOf(host, target).project === project || rootOf(target) === rootOf(caller)) return true;
  // A person has let the task reach that chat, which is not leave to delete it or take its changes.
  if (intent.kind === "delete" || intent.kind === "merge") return false;
  return host.store.tasks.member(runningTurn(caller).cause.task, target.id) !== undefined;
}
