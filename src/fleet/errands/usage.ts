// How much of a shared task's limits this machine has used, and how much more it may.
import { slotsInUse } from "../../host/delegation/limits.ts";
import { nextMessage } from "../../host/delegation/progress.ts";
import type { Host } from "../../host/host.ts";
import type { TaskId } from "../../protocol/identity.ts";
import type { Task } from "../../store/records.ts";
import type { Amounts, HeldShare, HomeShare, Resource } from "../../store/sharing.ts";
import { amountsOf, RESOURCES, unreserved } from "./amounts.ts";

export type HomeTask = Task & { share: HomeShare };
export type HeldTask = Task & { share: HeldShare };

export const isHome = (task: Task | undefined): task is HomeTask => task?.share?.role === "home";
export const isHeld = (task: Task | undefined): task is HeldTask => task?.share?.role === "holder";

/** At home, that of all machines. */
export function usedOf(host: Host, task: Task): Amounts {
  const { tokens, costUsd } = task.spending;
  const holders = isHome(task) ? task.share.holders : [];
  const running = holders.reduce((sum, holder) => sum + holder.running, slotsInUse(host, task.id));
  return { ...task.used, tokens, costUsd, running };
}

export function headroomOf(host: Host, task: Task): Amounts {
  const used = usedOf(host, task);
  const holders = isHome(task) ? task.share.holders : [];
  return amountsOf((each) => {
    const limit = task.limits[each];
    if (limit === undefined) return Infinity;
    if (isHeld(task)) return task.share.ceiling[each] - used[each];
    return unreserved(
      limit - used[each],
      holders.map(({ left }) => ({ left: left[each] })),
    );
  });
}

/** What the whole task has used up. Slots come free again, so they never are. */
export function exhaustedOf(task: Task): Resource[] {
  if (isHeld(task)) return task.share.supply.exhausted;
  const used = { ...task.used, ...task.spending, running: -Infinity };
  return RESOURCES.filter((each) => used[each] >= (task.limits[each] ?? Infinity));
}

/** Call it once the scheduler has started all that it can. */
export function lacksSlot(host: Host, task: TaskId): boolean {
  return host.store.inbox.waitingChats(task).some((id) => {
    const chat = host.ledger.chat(id);
    return !chat.state.activeTurn && nextMessage(host, chat)?.cause.task === task;
  });
}
