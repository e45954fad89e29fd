import { resolveNamed } from "../../host/named-targets.ts";
import { chatAt } from "../../host/targets.ts";
import type { HistoryRequests } from "../../protocol/requests/history.ts";
import type { Handlers } from "./handlers.ts";

export const HISTORY_HANDLERS: Handlers<keyof HistoryRequests> = {
  async "x-hostler/search"(params, { host }) {
    const { find } = await import("../../host/search/find.ts");
    return (await find(host, params)).page();
  },
  async "x-hostler/usage"(params, { host }) {
    const { usageReport } = await import("../../host/usage-report.ts");
    return usageReport(host, params);
  },
  async "x-hostler/outline"({ target, tree = false }, { host }) {
    const { outline } = await import("../../host/export.ts");
    return { sessions: outline(host, resolveNamed(host, target), tree) };
  },
  async "x-hostler/turns"({ channel, from = 0 }, { host }) {
    const { turnsPage } = await import("../../host/export.ts");
    return turnsPage(host, chatAt(host, channel), from);
  },
};
