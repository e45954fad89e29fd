// Merging a chat's worktree into the base that it came from.
import { resolve } from "node:path";
import { ErrorCode, invalid, ProtocolError } from "../../protocol/errors.ts";
import type { ChatId } from "../../protocol/identity.ts";
import type { Worktree } from "../../store/records.ts";
import { refuseUnfinished } from "../../workspace/changes/commit.ts";
import { carryOut, type Destination, type MergePlan, planMerge } from "../../workspace/changes/merge.ts";
import { nameList } from "../../workspace/changes/rewrite.ts";
import { nameOf } from "../../workspace/changes/trees.ts";
import { commitOf, currentBranch } from "../../workspace/git/commits.ts";
import { gitIn } from "../folders.ts";
import type { Host } from "../host.ts";
import { titleOf } from "../targets.ts";
import { headline } from "../text.ts";
import { isBusy, leaderOf, type Place } from "./places.ts";
import { placeAt } from "./ranges.ts";

const BY_PATCH = "Take the work with `hostler diff SESSION | git apply`.";

export interface MergeOptions {
  message?: string;
  /** The chat whose agent asks. It may merge its own worktree in mid-turn. */
  caller?: ChatId;
  /** The `work.tree` of the plan that a person has seen. */
  approved?: string;
}

export const commitMessageFor = (host: Host, chat: ChatId): string =>
  headline(titleOf(host, host.ledger.chat(chat)), 72) || "Changes from a Hostler session";

/** Changes nothing, and throws what `merge` would. */
export function previewMerge(host: Host, chat: ChatId, caller: ChatId): Promise<MergePlan> {
  return host.changesets.operate(chat, (place, now) => plan(host, chat, place, now, caller));
}

/** Returns what to tell whoever asked. */
export function merge(host: Host, chat: ChatId, { message, caller, approved }: MergeOptions): Promise<string> {
  return host.changesets.operate(chat, async (place, now) => {
    const planned = await plan(host, chat, place, now, caller);
    if (approved !== undefined && planned.work.tree !== approved) {
      throw new ProtocolError(ErrorCode.conflict, "The worktree has changed since the merge was asked for. Ask again.");
    }
    if (isEmpty(planned)) return nothingToMerge(planned);
    const { into, changes } = planned;

    const leader = leaderOf(host, host.ledger.chat(chat));
    const { merged, whyUncommitted, keptIn } = await carryOut(planned, message ?? commitMessageFor(host, chat));
    await host.changesets.checkpoints.noteMerge(leader, place.git, merged);
    host.changesets.views.refreshAt(into.git.folder);
    const what = nameList(changes.map(nameOf)) || "the work";
    return sentences(
      merged.landed
        ? `Merged ${what} into ${into.name} as ${merged.landed.slice(0, 8)}.`
        : `Merged ${what} into ${into.git.folder}, without a commit: ${whyUncommitted}.`,
      into.now === undefined && "That branch is checked out nowhere, so no files have changed.",
      keptIn && `The uncommitted edits that were there are kept in ${keptIn}.`,
      leftOut(planned),
    );
  });
}

export const isEmpty = ({ changes, committed }: MergePlan): boolean => changes.length === 0 && !committed;

export const nothingToMerge = (planned: MergePlan): string =>
  sentences(`Nothing to merge: the worktree has nothing new for ${planned.into.name}.`, leftOut(planned));

const leftOut = ({ large, repositories }: MergePlan): string =>
  sentences(
    large.length > 0 && `Left out, as too large to merge until they are committed: ${nameList(large.map(nameOf))}.`,
    repositories.length > 0 && `Left out, as repositories of their own, is the work in: ${nameList(repositories)}.`,
  );

const sentences = (...parts: (string | false | undefined)[]): string => parts.filter(Boolean).join(" ");

async function plan(host: Host, id: ChatId, place: Place, now: string, caller?: ChatId): Promise<MergePlan> {
  const { git, root, worktree } = place;
  if (!worktree) throw invalid(`That session has no worktree to merge: it works directly in ${root}.`);
  if (isBusy(host, root, caller)) {
    throw new ProtocolError(ErrorCode.turnInProgress, "A turn is running in that worktree. Wait for it, or cancel it.");
  }
  const merged = host.changesets.checkpoints.of(leaderOf(host, host.ledger.chat(id)))?.merged;
  return planMerge({ git, now, startCommit: worktree.startCommit, merged }, await destinationOf(host, id, worktree));
}

/** The base branch, wherever it is checked out now. With none, whatever the source checkout is on. */
async function destinationOf(host: Host, chat: ChatId, { source, baseBranch }: Worktree): Promise<Destination> {
  const { checkpoints } = host.changesets;
  const { git, project } = placeAt(host, chat);
  await host.worktrees.ensureAt(source);
  if (baseBranch === undefined) {
    const checkout = gitIn(host, { cwd: source, project });
    if (checkout?.folder !== source) throw invalid(`${source}, where this worktree came from, is gone. ${BY_PATCH}`);
    const name = (await currentBranch(checkout)) ?? `the detached HEAD of ${source}`;
    return { git: checkout, ref: "HEAD", name, now: await checkpoints.take(checkout) };
  }

  const ref = `refs/heads/${baseBranch}`;
  const fields = await git.list(["worktree", "list", "--porcelain", "-z"]);
  const upToBranch = fields.slice(0, fields.indexOf(`branch ${ref}`) + 1);
  const folder = upToBranch.findLast((field) => field.startsWith("worktree "))?.slice("worktree ".length);
  const checkout = folder === undefined ? undefined : gitIn(host, { cwd: resolve(folder), project });
  if (checkout) return { git: checkout, ref, name: baseBranch, now: await checkpoints.take(checkout) };

  if (!(await commitOf(git, ref))) throw invalid(`The base branch ${baseBranch} no longer exists. ${BY_PATCH}`);
  // A branch that is being rebased shows as checked out nowhere.
  const origin = gitIn(host, { cwd: source, project });
  if (origin) await refuseUnfinished(origin);
  return { git, ref, name: baseBranch };
}
