// From the options of `schedule add` and `schedule edit` to the fields of a definition.
import { pathToFileURL } from "node:url";
import { momentIn } from "../../automations/schedules/cron.ts";
import { type AutomationDefinition, type Client, conditionOf, EFFORT_KEY, Meta, termsIn } from "../../client/index.ts";
import type { DisableCondition, Message, ScheduleTrigger, SessionTemplate } from "../../client/index.ts";
import { ownTimeZone } from "../dates.ts";
import { usageError } from "../exit.ts";
import type { MessageOptions } from "../message.ts";
import { chooseAgent, type SessionOptions } from "../new-session.ts";
import { termsOf } from "../terms.ts";
import { workingFolder } from "../working-folder.ts";

export interface DefinitionOptions extends SessionOptions, MessageOptions {
  cron?: string;
  tz?: string;
  name?: string;
  misfire?: "run-once" | "skip";
  /** These two are false when taken back. */
  maxRuns?: number | false;
  until?: string | false;
  resetTerms?: boolean;
  json?: boolean;
}

/** AHP's cron has none. */
const NICKNAMES = new Map([
  ["@hourly", "0 * * * *"],
  ["@daily", "0 0 * * *"],
  ["@weekly", "0 0 * * 0"],
  ["@monthly", "0 0 1 * *"],
  ["@yearly", "0 0 1 1 *"],
]);

/** `old` with what the options and `prompt` say. */
export async function revise(
  client: Client,
  old: AutomationDefinition,
  options: DefinitionOptions,
  prompt: string | undefined,
): Promise<AutomationDefinition> {
  const triggers = triggersOf(old.triggers, options);
  return {
    ...old,
    title: options.name ?? old.title,
    message: messageOf(old.message, options, prompt),
    session: await sessionOf(client, old.session, options),
    triggers,
    disableConditions: conditionsOf(old, options, triggers[0]?.schedule.timeZone ?? ownTimeZone()),
  };
}

function messageOf(old: Message, options: DefinitionOptions, text = old.text): Message {
  const given = termsOf(options);
  const message = { ...old, text, model: (options.model ?? options.agent) ? undefined : old.model };
  if (!given && !options.resetTerms) return message;
  const kept = options.resetTerms ? {} : termsIn(old);
  const terms = overlay(kept, { ...given, limits: overlay(kept.limits ?? {}, given?.limits ?? {}) });
  return { ...message, _meta: { ...old._meta, [Meta.terms]: terms } };
}

async function sessionOf(client: Client, old: SessionTemplate, options: DefinitionOptions): Promise<SessionTemplate> {
  const { agent, model, effort, cwd, permissions, worktree, base } = options;
  const isolation = worktree === undefined ? undefined : worktree ? "worktree" : "folder";
  const session = {
    ...old,
    config: overlay(old.config ?? {}, { permissionLevel: permissions, isolation, branch: base }),
  };
  if (cwd !== undefined || !old.workingDirectories) {
    session.workingDirectories = [pathToFileURL(workingFolder(options)).href];
  }
  if (agent !== undefined || model !== undefined || old.provider === undefined) {
    const provider = await chooseAgent(client, options);
    const found = model === undefined ? undefined : await client.request("x-hostler/resolveModel", { model, provider });
    session.provider = found?.provider ?? provider;
    if (found || provider !== old.provider) session.model = found && { id: found.id };
  }
  if (effort === undefined) return session;
  if (!session.model) throw usageError("--effort needs --model. `hostler models` lists each model's efforts.");
  return { ...session, model: { id: session.model.id, config: { [EFFORT_KEY]: effort } } };
}

function triggersOf(old: ScheduleTrigger[], { cron, tz, misfire }: DefinitionOptions): ScheduleTrigger[] {
  if (cron === undefined && !tz && !misfire) return old;
  const [first] = old;
  const expression = NICKNAMES.get(cron ?? "") ?? cron ?? first?.schedule.expression;
  if (expression === undefined) throw usageError("That schedule has no times yet. Give --cron.");
  const timeZone = tz ?? first?.schedule.timeZone ?? ownTimeZone();
  const misfirePolicy = misfire ? (misfire === "skip" ? "skip" : "runOnce") : first?.misfirePolicy;
  // Only another client can have given it more than one.
  return [
    { kind: "schedule", id: first?.id ?? "cron", schedule: { expression, timeZone }, misfirePolicy },
    ...old.slice(1),
  ];
}

function conditionsOf(old: AutomationDefinition, options: DefinitionOptions, timeZone: string): DisableCondition[] {
  const { maxRuns = conditionOf(old, "afterRuns")?.max, until } = options;
  const date = until === undefined ? conditionOf(old, "afterDate")?.date : until && comingMoment(until, timeZone);
  return [
    ...(maxRuns ? [{ kind: "afterRuns" as const, max: maxRuns }] : []),
    ...(date ? [{ kind: "afterDate" as const, date }] : []),
  ];
}

function comingMoment(until: string, timeZone: string): string {
  const moment = momentIn(until, timeZone);
  if (!moment) throw usageError(`--until is in the past in ${timeZone}. Give a later day or time.`);
  return moment.toISOString();
}

const overlay = <T extends object>(base: T, changes: T): T => ({
  ...base,
  ...Object.fromEntries(Object.entries(changes).filter(([, value]) => value !== undefined)),
});
