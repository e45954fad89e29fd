// Tokens and cost, counted for the turn, its session, its task and the chat's share of that task.
import type { UsageIncrement } from "../../agents/events.ts";
import { Meta, type Spending } from "../../protocol/extensions.ts";
import type { TaskId } from "../../protocol/identity.ts";
import type { Usage } from "../../protocol/state.ts";
import type { Chat } from "../../store/records.ts";
import type { Host } from "../host.ts";
import { setSessionMeta } from "../labels.ts";
import { sessionOf } from "../targets.ts";
import { NOTHING_SPENT, updateTask } from "./tasks.ts";

/** Usage that comes after its turn was cancelled still counts against the task. */
export function recordUsage(
  host: Host,
  chat: Chat,
  task: TaskId,
  turnId: string | undefined,
  used: UsageIncrement,
): void {
  host.ledger.transact(() => {
    const turn = chat.state.activeTurn;
    if (turn && turn.id === turnId) {
      host.ledger.applyToChat(chat.id, { type: "chat/usage", turnId, usage: addUsage(turn.usage, used) });
    }
    charge(host, chat, task, {
      tokens: used.inputTokens + used.outputTokens,
      costUsd: used.costUsd ?? 0,
      costUnknown: false,
    });
  });
}

/** A cost that nobody reported is unknown, not zero. */
export function noteUnpricedTurn(host: Host, chat: Chat, task: TaskId): void {
  if (chat.outside) return; // its turns run no model
  host.ledger.transact(() => charge(host, chat, task, { ...NOTHING_SPENT, costUnknown: true }));
}

function charge(host: Host, chat: Chat, task: TaskId, amount: Spending): void {
  const spent = sessionOf(host, chat).state._meta?.[Meta.spending] as Spending | undefined;
  if (spent?.costUnknown !== true || amount.tokens > 0 || amount.costUsd > 0) {
    setSessionMeta(host, chat.sessionId, Meta.spending, add(spent ?? NOTHING_SPENT, amount));
  }
  const member = host.store.tasks.member(task, chat.id);
  if (!member) return;
  host.store.tasks.saveMember(task, { ...member, spending: add(member.spending, amount) });
  updateTask(host, task, (old) => ({ ...old, spending: add(old.spending, amount) }));
}

const add = (a: Spending, b: Spending): Spending => ({
  tokens: a.tokens + b.tokens,
  costUsd: a.costUsd + b.costUsd,
  costUnknown: a.costUnknown || b.costUnknown,
});

function addUsage(usage: Usage = {}, used: UsageIncrement): Usage {
  const costSoFar = usage._meta?.[Meta.costUsd] as number | undefined;
  return {
    inputTokens: (usage.inputTokens ?? 0) + used.inputTokens,
    outputTokens: (usage.outputTokens ?? 0) + used.outputTokens,
    cacheReadTokens: (usage.cacheReadTokens ?? 0) + (used.cacheReadTokens ?? 0),
    model: used.model ?? usage.model,
    _meta: used.costUsd === undefined ? usage._meta : { [Meta.costUsd]: (costSoFar ?? 0) + used.costUsd },
  };
}
