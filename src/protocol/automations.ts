// AHP's automations, which Hostler's commands call schedules, and their runs.
import type { ErrorInfo, JsonObject, Message, Usage, WithMeta } from "./state.ts";

export const AUTOMATIONS_CHANNEL = "ahp-automations://";
export const automationUri = (id: string): string => `ahp-automation:/${id}`;

const RUN_PREFIX = "ahp-automation-run:/";
export const runUri = (task: string): string => RUN_PREFIX + task;
/** A run has the id of its task, so whatever takes a task takes this. Absent for any other URI. */
export const taskOfRun = (uri: string): string | undefined =>
  uri.startsWith(RUN_PREFIX) ? uri.slice(RUN_PREFIX.length) : undefined;

export const AUTOMATION_CAPABILITIES = { create: {}, schedules: {}, runCancellation: {}, runHistoryLimit: 50 };

export interface CronSchedule {
  /** Five fields: minute, hour, day of month, month and day of week. */
  expression: string;
  /** An IANA name, such as Europe/Berlin. */
  timeZone: string;
}

/** The only kind of trigger that Hostler has. */
export interface ScheduleTrigger {
  id: string;
  kind: "schedule";
  schedule: CronSchedule;
  /** What becomes of times that pass while the host is off or asleep. The default is `runOnce`. */
  misfirePolicy?: "skip" | "runOnce";
}

export type DisableCondition = { kind: "afterRuns"; max: number } | { kind: "afterDate"; date: string };

export interface SessionTemplate {
  provider?: string;
  model?: Message["model"];
  agent?: Message["agent"];
  workingDirectories?: string[];
  config?: JsonObject;
}

export interface AutomationDefinition extends WithMeta {
  title: string;
  /** Its origin is `automation`. Its `hostler.terms` are those of each run's task. */
  message: Message;
  session: SessionTemplate;
  /** Whether the triggers fire. A run by hand needs only the `run` operation. */
  enabled: boolean;
  triggers: ScheduleTrigger[];
  disableConditions?: DisableCondition[];
}

export interface AutomationEntry extends WithMeta {
  resource: string;
  definition: AutomationDefinition;
  operations: ("update" | "remove" | "run")[];
  /** All that are kept, newest first. */
  runs: RunSummary[];
  nextRunAt?: string;
  /** How much of an `afterRuns` condition has been used. */
  runCount?: number;
  createdAt: string;
  modifiedAt: string;
}

/** The latest time that came and started no run. */
export interface SkippedRun {
  scheduledFor: string;
  reason: "overlap" | "misfire";
}

export type RunOrigin =
  { kind: "manual" } | { kind: "trigger"; triggerId: string; scheduledFor: string; catchUp?: boolean };

export type RunLifecycle = { createdAt: string } & (
  | { status: "pending" }
  | { status: "running"; startedAt: string }
  | { status: "completed"; startedAt: string; completedAt: string; usage?: Usage }
  | { status: "failed"; startedAt?: string; completedAt: string; error: ErrorInfo }
  | { status: "cancelled"; startedAt?: string; completedAt: string }
);

export interface RunState {
  resource: string;
  automation: string;
  origin: RunOrigin;
  lifecycle: RunLifecycle;
  /** Its own session, then those that its agents created. */
  sessions: string[];
  primarySession?: string;
}

export type RunSummary = Omit<RunState, "sessions"> & { sessionCount: number };

export const isRunActive = ({ lifecycle }: Pick<RunState, "lifecycle">): boolean =>
  lifecycle.status === "pending" || lifecycle.status === "running";

export const conditionOf = <Kind extends DisableCondition["kind"]>(
  { disableConditions }: Pick<AutomationDefinition, "disableConditions">,
  kind: Kind,
) => disableConditions?.find((each): each is Extract<DisableCondition, { kind: Kind }> => each.kind === kind);
