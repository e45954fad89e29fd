import * as z from "zod";
import type { CronSchedule } from "../automations.ts";
import type { Empty } from "../messages.ts";
import { onChannel, onRoot, type ParamSchemas } from "../schemas/params.ts";
import { flag, id, time, uri } from "../schemas/values.ts";

export interface NotificationTrial {
  /** Its key under `notifications` in the settings. */
  name: string;
  /** Absent if it was delivered. */
  problem?: string;
}

export interface AutomationRequests {
  listAutomationTriggerDefinitions: { params: Empty; result: { items: never[] } };
  runAutomation: { params: { automation: string; requestId: string }; result: { resource: string } };
  fetchAutomationRuns: { params: { automation: string; cursor?: string }; result: Empty };
  /** The next five times of a cron expression, or the reason why it has none. */
  "x-hostler/previewSchedule": { params: CronSchedule; result: { times: string[] } };
  /** Sends one notification to each target in the settings, or to the one named, with no retry. */
  "x-hostler/testNotifications": { params: { name?: string }; result: { trials: NotificationTrial[] } };
  /** Has a chat's failed turn resumed `at` a time, by default once its vendor's limit has reset. `cancel` calls that off. */
  "x-hostler/resumeLater": { params: { target: string; at?: string; cancel?: boolean }; result: { at?: string } };
}

export const cronSchedule = () => ({ expression: z.string().max(1000), timeZone: id() });

export const AUTOMATION_PARAMS: ParamSchemas<keyof AutomationRequests> = {
  listAutomationTriggerDefinitions: onRoot(() => ({})),
  runAutomation: onChannel(() => ({ automation: uri(), requestId: id() })),
  fetchAutomationRuns: onChannel(() => ({ automation: uri(), cursor: id().optional() })),
  "x-hostler/previewSchedule": onRoot(cronSchedule),
  "x-hostler/testNotifications": onRoot(() => ({ name: id().optional() })),
  "x-hostler/resumeLater": onRoot(() => ({ target: uri(), at: time().optional(), cancel: flag().optional() })),
};
