import { isQuestion, plainText } from "hostler/client";
import { useConnection } from "../host/connection.ts";
import type { Waiting } from "../host/need-list.ts";
import { paths } from "../paths.ts";
import { useStore } from "../ui/store.ts";

export const useWaiting = (): Waiting[] => useStore(useConnection().needs.store);

export function describeWaiting(waiting: Waiting): { kind: string; summary: string; href: string } {
  const { resource, defaultChat } = waiting.session;
  if (waiting.kind === "limit") {
    return { kind: "Limit", summary: "Its task has reached a limit.", href: paths.session(resource, { tab: "map" }) };
  }
  const { need } = waiting;
  const href = paths.session(resource, { chat: need.chat === defaultChat ? undefined : need.chat });
  return isQuestion(need)
    ? { kind: "Question", summary: need.request.message ?? need.request.questions?.[0]?.message ?? "", href }
    : { kind: "Approval", summary: plainText(need.toolCall.confirmationTitle ?? need.toolCall.displayName), href };
}
