import * as z from "zod";
import type { AutomationsRequest, RunRequest } from "../reducers/automations.ts";
import { cronSchedule } from "../requests/automations.ts";
import { actionParser, fields } from "./actions.ts";
import { flag, id, jsonObject, message, meta, string, time, uri } from "./values.ts";

const MAX_TITLE_LENGTH = 200;
const MAX_TRIGGERS = 10;

const distinct = (values: string[]) => new Set(values).size === values.length;

const triggers = () =>
  z
    .array(
      z.object({
        kind: z.literal("schedule", 'must be "schedule": this host has no event triggers'),
        id: id(),
        schedule: z.object(cronSchedule()),
        misfirePolicy: z.enum(["skip", "runOnce"]).optional(),
      }),
    )
    .max(MAX_TRIGGERS)
    .refine((all) => distinct(all.map((each) => each.id)), "must each have an id of their own");

const disableConditions = () =>
  z
    .array(
      z.discriminatedUnion("kind", [
        z.object({ kind: z.literal("afterRuns"), max: z.int().positive() }),
        z.object({ kind: z.literal("afterDate"), date: time() }),
      ]),
    )
    .refine((all) => distinct(all.map(({ kind }) => kind)), "must have at most one of each kind");

const definition = () =>
  z.object({
    title: string().trim().min(1, "must not be empty").max(MAX_TITLE_LENGTH),
    message: message(),
    session: z.object({
      provider: id().optional(),
      model: message().shape.model,
      agent: message().shape.agent,
      workingDirectories: z.array(uri()).optional(),
      config: jsonObject().optional(),
      customizations: z.array(z.unknown()).max(0, "are not supported by this host").optional(),
    }),
    enabled: flag(),
    triggers: triggers(),
    disableConditions: disableConditions().optional(),
    _meta: meta(),
  });

export const parseAutomationsRequest = actionParser<AutomationsRequest>({
  "automation/createRequested": fields(() => ({
    resource: id().regex(/^ahp-automation:\/[^/\s]+$/, "must have the form ahp-automation:/<id>"),
    definition: definition(),
  })),
  "automation/updateRequested": fields(() => ({ resource: uri(), changes: definition().partial() })),
  "automation/removed": fields(() => ({ resource: uri() })),
});

export const parseRunRequest = actionParser<RunRequest>({ "automationRun/cancelRequested": fields(() => ({})) });
