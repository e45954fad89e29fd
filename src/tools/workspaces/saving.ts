// Tells the agent that archives or deletes a chat where the work in its worktree went.
import type { Host } from "../../host/host.ts";
import { clip } from "../../host/text.ts";
import type { SessionId } from "../../protocol/identity.ts";
import type { JsonObject } from "../../protocol/state.ts";
import type { Outcome, ToolContext } from "../tool.ts";

const REPORT_CHARACTERS = 4000;

export function worktreesOf(host: Host, session: SessionId): Outcome["data"] {
  const worktrees = host.worktrees.usedBy(session);
  return worktrees.length > 0 ? { worktrees } : undefined;
}

export async function followSaving({ host }: ToolContext, { data }: Outcome): Promise<JsonObject | undefined> {
  const report = Array.isArray(data?.worktrees) && (await host.worktrees.outcome(data.worktrees.map(String)));
  return report ? { savedWork: clip(report, REPORT_CHARACTERS) } : undefined;
}
