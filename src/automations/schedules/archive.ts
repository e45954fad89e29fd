// A frequent schedule would otherwise fill the list with sessions, and the disk with worktrees.
import type { Host } from "../../host/host.ts";
import { markArchived } from "../../host/labels.ts";
import { sessionAt } from "../../host/targets.ts";
import type { TaskId } from "../../protocol/identity.ts";
import type { Session } from "../../store/records.ts";

const RUNS_IN_VIEW = 5;

/** Call it once for each new run. It looks only at the run that this pushes out, so what a person unarchives stays. */
export function archiveOldRun(host: Host, automation: string): void {
  const run = host.store.automationRuns.of(automation)[RUNS_IN_VIEW];
  if (!run) return;
  const sessions = run.state.sessions.map((uri) => sessionAt(host, uri));
  if (sessions.some((session) => isTakenUp(host, session, run.id))) return;
  for (const { machine, defaultChat } of sessions) {
    if (machine === undefined) markArchived(host, host.ledger.chat(defaultChat), true);
  }
}

/** Whether someone has sent it a message since, or is writing one. */
function isTakenUp({ store, ledger }: Host, session: Session, task: TaskId): boolean {
  return store.chats.inSession(session.id).some((id) => {
    const { latest, state } = ledger.chat(id);
    return Boolean(state.draft?.text) || (latest !== undefined && latest.cause.task !== task);
  });
}
