import { resolveNamed } from "../../host/named-targets.ts";
import type { AutomationRequests } from "../../protocol/requests/automations.ts";
import type { Handlers } from "./handlers.ts";

export const AUTOMATION_HANDLERS: Handlers<keyof AutomationRequests> = {
  listAutomationTriggerDefinitions: () => ({ items: [] }),
  runAutomation: async ({ automation, requestId }, { automations }) => ({
    resource: (await automations.schedules.load()).runNow(automation, requestId),
  }),
  async fetchAutomationRuns({ automation, cursor }, { automations }) {
    (await automations.schedules.load()).fetchRuns(automation, cursor);
    return {};
  },
  "x-hostler/previewSchedule": async (schedule, { automations }) => ({
    times: (await automations.schedules.load()).preview(schedule),
  }),
  "x-hostler/testNotifications": async ({ name }, { automations }) => ({
    trials: await (await automations.notifier.load()).test(name),
  }),
  async "x-hostler/resumeLater"({ target, at, cancel }, { host, automations }) {
    const resumer = await automations.resumer.load();
    const chat = resolveNamed(host, target);
    if (!cancel) return { at: resumer.plan(chat, at) };
    resumer.drop(chat);
    return {};
  },
};
