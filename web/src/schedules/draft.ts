// From a definition to the fields of the form, and back. What the form has no field for is kept.
import { type AutomationDefinition, conditionOf, EFFORT_KEY, Meta, termsIn, userMessage } from "hostler/client";
import { folderPath, folderUri } from "../host/folders.ts";
import type { Choices, Plan } from "../new-session/use-plan.ts";
import { addDays, dayOf, startOf } from "../ui/days.ts";
import { TIME_ZONE } from "../ui/time.ts";
import { cronOf, USUAL_RHYTHM } from "./rhythm.ts";

export type Draft = ReturnType<typeof draftOf>;

export interface DraftFieldsProps {
  draft: Draft;
  onChange: (changes: Partial<Draft>) => void;
}

export const BLANK: AutomationDefinition = {
  title: "",
  message: { text: "", origin: { kind: "automation" } },
  session: {},
  enabled: true,
  triggers: [],
};

const textOf = (value: number | undefined): string => (value === undefined ? "" : String(value));
const numberOf = (text: string, unit = 1): number | undefined => (text ? Number(text) * unit : undefined);
const textIn = (value: unknown): string | undefined => (typeof value === "string" ? value : undefined);
const lastDayBefore = (time: string): string => dayOf(new Date(Date.parse(time) - 1));

export function draftOf(definition: AutomationDefinition) {
  const { title, message, triggers } = definition;
  const { limits = {}, allowDelegation = false, grantLevel } = termsIn(message);
  const until = conditionOf(definition, "afterDate")?.date;
  return {
    title,
    prompt: message.text,
    /** Absent for one that runs only by hand. */
    expression: definition === BLANK ? cronOf(USUAL_RHYTHM) : triggers[0]?.schedule.expression,
    timeZone: triggers[0]?.schedule.timeZone ?? TIME_ZONE,
    catchesUp: triggers[0]?.misfirePolicy !== "skip",
    delegates: allowDelegation || grantLevel !== undefined,
    minutes: textOf(limits.seconds && limits.seconds / 60),
    tokens: textOf(limits.tokens),
    costUsd: textOf(limits.costUsd),
    maxRuns: textOf(conditionOf(definition, "afterRuns")?.max),
    lastDay: until ? lastDayBefore(until) : "",
  };
}

export function choicesIn({ session, message }: AutomationDefinition): Choices {
  const { provider, workingDirectories: [folder] = [], config = {} } = session;
  const model = message.model ?? session.model;
  return {
    folder: folder ? folderPath(folder) : textIn(config.folder),
    runners: provider ? [{ provider, model: model?.id, effort: textIn(model?.config?.[EFFORT_KEY]) }] : undefined,
    level: textIn(config.permissionLevel),
    worktree: config.isolation === "worktree",
    branch: textIn(config.branch),
  };
}

export function withPlan(old: AutomationDefinition, plan: Plan): AutomationDefinition {
  const { runners, folder, level, worktree, branch } = plan;
  const { provider, ...model } = runners[0] ?? {};
  const isolation = worktree ? "worktree" : "folder";
  return {
    ...old,
    message: { ...old.message, model: undefined },
    session: {
      ...old.session,
      provider,
      model: userMessage("", model).model,
      workingDirectories: [folderUri(folder)],
      config: { ...old.session.config, folder: undefined, permissionLevel: level, isolation, branch },
    },
  };
}

export function withDraft(old: AutomationDefinition, draft: Draft): AutomationDefinition {
  return {
    ...old,
    title: draft.title.trim(),
    message: { ...old.message, text: draft.prompt, _meta: { ...old.message._meta, [Meta.terms]: termsOf(old, draft) } },
    triggers: triggersOf(old, draft),
    disableConditions: conditionsOf(old, draft),
  };
}

function termsOf({ message }: AutomationDefinition, { delegates, minutes, tokens, costUsd }: Draft) {
  const { limits, grantLevel } = termsIn(message);
  return {
    limits: { ...limits, seconds: numberOf(minutes, 60), tokens: numberOf(tokens), costUsd: numberOf(costUsd) },
    ...(delegates && { allowDelegation: true, grantLevel }),
  };
}

function triggersOf({ triggers }: AutomationDefinition, { expression, timeZone, catchesUp }: Draft): typeof triggers {
  if (expression === undefined) return [];
  const [first, ...others] = triggers;
  const misfirePolicy = catchesUp ? "runOnce" : "skip";
  return [{ kind: "schedule", id: first?.id ?? "cron", schedule: { expression, timeZone }, misfirePolicy }, ...others];
}

function conditionsOf(old: AutomationDefinition, { maxRuns, lastDay }: Draft) {
  const until = conditionOf(old, "afterDate")?.date;
  // The CLI can name a time within the day.
  const isKept = until && lastDayBefore(until) === lastDay;
  const date = isKept ? until : lastDay && startOf(addDays(lastDay, 1)).toISOString();
  return [
    ...(maxRuns ? [{ kind: "afterRuns" as const, max: Number(maxRuns) }] : []),
    ...(date ? [{ kind: "afterDate" as const, date }] : []),
  ];
}
