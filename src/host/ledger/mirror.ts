// Nothing in AHP propagates by itself. These carry each commit's changes up: chat to session, session to root.
import { isDeepStrictEqual } from "node:util";
import { sameJson } from "../../protocol/json.ts";
import { awaitsPerson } from "../../protocol/reducers/tool-call.ts";
import type { Need, ResponsePart } from "../../protocol/state.ts";
import type { Chat, Session } from "../../store/records.ts";
import type { Ledger } from "./ledger.ts";
import { summarizeChat } from "./summaries.ts";

export function mirrorIntoSession(ledger: Ledger, before: Chat | undefined, after: Chat | undefined): void {
  const chat = after ?? before;
  const changes = before && after && changedFields(summarizeChat(before), summarizeChat(after));
  const needsChanged = needsOf(after, before).length > 0 || needsOf(before, after).length > 0;
  if (!chat || (changes && isEmpty(changes) && !needsChanged)) return;
  const session = ledger.findSession(chat.sessionId);
  if (!session) return;

  if (!after) {
    ledger.applyToSession(session.id, { type: "session/chatRemoved", chat: chat.uri });
  } else if (!changes || Object.values<unknown>(changes).includes(undefined)) {
    // A merge cannot clear a field, but adding the chat again replaces its summary.
    ledger.applyToSession(session.id, { type: "session/chatAdded", summary: summarizeChat(after) });
  } else if (!isEmpty(changes)) {
    ledger.applyToSession(session.id, { type: "session/chatUpdated", chat: chat.uri, changes });
  }
  if (needsChanged) mirrorNeeds(ledger, session, chat.uri, needsOf(after));
}

export function mirrorIntoRoot(ledger: Ledger, before: Session | undefined, after: Session | undefined): void {
  if (!after?.listed) {
    if (before?.listed) ledger.notify({ method: "root/sessionRemoved", params: { session: before.uri } });
  } else if (!before?.listed) {
    ledger.notify({ method: "root/sessionAdded", params: { summary: ledger.summarize(after) } });
  } else {
    const changes = changedFields(ledger.summarize(before), ledger.summarize(after));
    if ("activity" in changes) changes.activity ??= ""; // a merge cannot clear a field
    if (!isEmpty(changes)) {
      ledger.notify({ method: "root/sessionSummaryChanged", params: { session: after.uri, changes } });
    }
  }
}

function mirrorNeeds(ledger: Ledger, session: Session, chatUri: string, needs: Need[]): void {
  const shown = session.state.inputNeeded?.filter((need) => need.chat === chatUri) ?? [];
  for (const { id } of shown) {
    if (!needs.some((need) => need.id === id)) {
      ledger.applyToSession(session.id, { type: "session/inputNeededRemoved", id });
    }
  }
  for (const request of needs) {
    if (shown.some((need) => sameJson(need, request))) continue;
    ledger.applyToSession(session.id, { type: "session/inputNeededSet", request });
  }
}

/** Less the parts that it shares with `other`. It runs for every commit of a turn, so it does not look into those. */
function needsOf(chat: Chat | undefined, other?: Chat): Need[] {
  const turn = chat?.state.activeTurn;
  if (!turn) return [];
  const shared = other?.state.activeTurn?.responseParts ?? [];
  const needs: Need[] = [];
  turn.responseParts.forEach((part, index) => {
    const need = part !== shared[index] && needOf(chat, turn.id, part);
    if (need) needs.push(need);
  });
  return needs;
}

function needOf({ id, uri: chat }: Chat, turnId: string, part: ResponsePart): Need | undefined {
  if (part.kind === "inputRequest" && !part.response) {
    return { id: `${id}:${part.request.id}`, kind: "chatInput", chat, request: part.request };
  }
  if (part.kind !== "toolCall" || part.toolCall.status === "completed") return undefined;
  const { toolCall } = part;
  const { toolCallId, status, contributor } = toolCall;
  if (awaitsPerson(toolCall)) return { id: `${id}:${toolCallId}`, kind: "toolConfirmation", chat, turnId, toolCall };
  if (status !== "running" || contributor?.kind !== "client") return undefined;
  // Not the id of its confirmation: VS Code reads what kind a need is only when it first sees it.
  const { clientId } = contributor;
  return { id: `${id}:${toolCallId}:run`, kind: "toolClientExecution", chat, turnId, clientId, toolCall };
}

function changedFields<T extends object>(before: T, after: T): Partial<T> {
  const changes: Partial<T> = {};
  for (const key of Object.keys(after) as (keyof T)[]) {
    if (!isDeepStrictEqual(before[key], after[key])) changes[key] = after[key];
  }
  return changes;
}

const isEmpty = (changes: object): boolean => Object.keys(changes).length === 0;
