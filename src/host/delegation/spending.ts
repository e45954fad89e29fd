// Tokens and cost, counted for the turn, its session, its task, the chat's share of that task, and the usage report.
import type { UsageIncrement } from "../../agents/events.ts";
import { Meta, type Spending } from "../../protocol/extensions.ts";
import type { TaskId } from "../../protocol/identity.ts";
import type { Usage } from "../../protocol/state.ts";
import type { Chat } from "../../store/records.ts";
import type { Host } from "../host.ts";
import { setSessionMeta, showModel } from "../labels.ts";
import { rootOf, sessionOf } from "../targets.ts";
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
    if (!chat.model) showModel(host, chat, used.model);
    charge(host, chat, task, used);
  });
}

/** A cost that nobody reported is unknown, not zero. */
export function noteUnpricedTurn(host: Host, chat: Chat, task: TaskId): void {
  if (chat.outside) return; // its turns run no model
  host.ledger.transact(() => charge(host, chat, task, { inputTokens: 0, outputTokens: 0 }));
}

function charge(host: Host, chat: Chat, task: TaskId, used: UsageIncrement): void {
  const { inputTokens, outputTokens, cacheReadTokens = 0, costUsd } = used;
  const cost = { costUsd: costUsd ?? 0, costUnknown: costUsd === undefined };
  const amount = { tokens: inputTokens + outputTokens, ...cost };
  const { project, agent, state } = sessionOf(host, chat);
  // Runtimes report a model without its transport.
  const chosen = host.catalog.has(agent) ? host.catalog.model(agent, chat.model?.id)?.id : undefined;
  const model = used.model ?? chat.state.activeTurn?.usage?.model ?? chosen ?? chat.model?.id ?? "";
  const spender = { tree: rootOf(chat), project, agent, model };
  host.store.usage.add(host.clock.now(), spender, { inputTokens, outputTokens, cacheReadTokens, ...cost });

  const spent = state._meta?.[Meta.spending] as Spending | undefined;
  if (spent?.costUnknown !== true || amount.tokens > 0 || amount.costUsd > 0) {
    setSessionMeta(host, chat.sessionId, Meta.spending, addSpending(spent ?? NOTHING_SPENT, amount));
  }
  const member = host.store.tasks.member(task, chat.id);
  if (!member) return;
  host.store.tasks.saveMember(task, { ...member, spending: addSpending(member.spending, amount) });
  updateTask(host, task, (old) => ({ ...old, spending: addSpending(old.spending, amount) }));
}

export const addSpending = (a: Spending, b: Spending): Spending => ({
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
