// Carries out a stored move at the start of a turn. It stays stored until the chat has arrived.
import { mkdirSync } from "node:fs";
import { join, relative } from "node:path";
import { isInside } from "../../config/is-inside.ts";
import { invalid, messageOf } from "../../protocol/errors.ts";
import type { ChatId } from "../../protocol/identity.ts";
import type { Move, Site, Workspace, WorktreePlan } from "../../store/records.ts";
import { stateAtBase } from "../../workspace/worktrees/state.ts";
import { existingFolder, landingPlace, projectOf, scratchFolder } from "../folders.ts";
import type { Host } from "../host.ts";
import { showWorkspace } from "../session-config.ts";
import { sessionOf, titleOf } from "../targets.ts";
import { remark } from "../turns.ts";
import { bringBack } from "./bring-back.ts";
import { relocateChat, relocateSession } from "./relocate.ts";
import { describeLeaving } from "./reports.ts";
import { branchFor, newName, pathFor, siteOf } from "./sites.ts";
import { captureStart, checkoutAround, notesOnLeftOut } from "./start.ts";

export async function carryOutMoves(host: Host, id: ChatId): Promise<void> {
  const { ledger } = host;
  const { sessionId } = ledger.chat(id);
  // If this fails it is tried again with the next message, since the session has nowhere else to work.
  const first = ledger.session(sessionId).move;
  if (first) {
    await carryOut(host, id, first, (workspace) => {
      ledger.updateSession(sessionId, { move: undefined });
      relocateSession(host, sessionId, workspace);
    });
  }

  const { move } = ledger.chat(id);
  if (!move) return;
  try {
    await carryOut(host, id, move, (workspace) => {
      ledger.updateChat(id, { move: undefined });
      relocateChat(host, ledger.chat(id), workspace);
    });
  } catch (error) {
    host.worktrees.closing.throwIfAborted();
    ledger.updateChat(id, { move: undefined });
    throw invalid(`The chat could not move, and stays in ${sessionOf(host, ledger.chat(id)).cwd}. ${messageOf(error)}`);
  }
}

async function carryOut(host: Host, id: ChatId, move: Move, relocate: (workspace: Workspace) => void): Promise<void> {
  const { ledger, worktrees } = host;
  const arrive = (workspace: Workspace, news: string) =>
    ledger.transact(() => {
      const left = siteOf(host, id);
      relocate(workspace);
      if (left) worktrees.review(left.worktree.path);
      const chat = ledger.chat(id);
      if (!chat.workspace) showWorkspace(host, chat.sessionId, move.cwd);
      remark(host, id, news);
      if (left && !isInside(left.worktree.path, workspace.cwd)) remark(host, id, describeLeaving(left));
    });

  await worktrees.ensureAt(move.cwd);
  if (move.cwd === scratchFolder(host)) mkdirSync(move.cwd, { recursive: true });
  const cwd = existingFolder(move.cwd);
  if (!move.worktree) {
    const own = sessionOf(host, ledger.chat(id)).worktree;
    const worktree = own && isInside(own.path, cwd) ? own : undefined;
    return arrive({ cwd, project: projectOf(cwd), worktree }, describeFolder(host, cwd));
  }

  const site = await planSite(host, id, cwd, move.worktree);
  const { worktree, project } = site;
  await worktrees.inOrder(worktree.path, async () => {
    // Until the chat arrives nobody needs it, so after a failure or a crash it is taken down again.
    if (!host.store.sites.get(worktree.path)) host.store.sites.save(site);
    try {
      await bringBack(host, worktree.path);
      const within = join(worktree.path, move.worktree?.sent?.subfolder ?? relative(worktree.source, cwd));
      const isPlain = landingPlace(within) === within;
      arrive({ cwd: isPlain ? within : worktree.path, project, worktree }, describeWorktree(site));
    } finally {
      worktrees.review(worktree.path);
    }
  });
}

async function planSite(host: Host, id: ChatId, cwd: string, plan: WorktreePlan): Promise<Site> {
  const git = checkoutAround(host, cwd);
  const project = projectOf(cwd);
  const name = plan.name ?? newName(titleOf(host, host.ledger.chat(id)));
  const branch = branchFor(name);
  const base = plan.start.kind === "base" ? await stateAtBase(git, plan.start.base) : undefined;
  // Before a repository's first commit, its files are all that there is to start from.
  const start = base ?? (plan.start.kind === "captured" ? plan.start.state : await captureStart(host, git));
  return {
    worktree: {
      path: pathFor(host, project, name),
      branch,
      source: git.folder,
      baseBranch: start.branch,
      startCommit: start.commit,
    },
    project,
    start,
    state: { ...start, branch },
    phase: { kind: "absent" },
    needsSetUp: true,
    notes: base || plan.sent ? [] : await notesOnLeftOut(host, git),
    unsettled: true,
  };
}

function describeFolder(host: Host, cwd: string): string {
  if (cwd !== scratchFolder(host)) return `Working in ${cwd}.`;
  return `No folder was chosen, so this session works in the scratch folder ${cwd}. To work on a project, pick its folder for this session, or ask the agent to move there.`;
}

function describeWorktree({ worktree, start }: Site): string {
  const base = start.branch ?? start.head.slice(0, 12);
  const edits = start.commit === start.head ? "" : " with its uncommitted edits";
  return `Working in the worktree ${worktree.path}, on the branch ${worktree.branch}, made from ${base} in ${worktree.source}${edits}.`;
}
