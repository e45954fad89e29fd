// Merging a chat's worktree into the base that it came from.
import { resolve } from "node:path";
import { ErrorCode, invalid, ProtocolError } from "../../protocol/errors.ts";
import type { ChatId } from "../../protocol/identity.ts";
import type { Worktree } from "../../store/records.ts";
import { refuseUnfinished } from "../../workspace/changes/commit.ts";
import {
  carryOut,
  type Destination,
  type Merged,
  type MergePlan,
  planMerge,
  readSource,
  type Source,
} from "../../workspace/changes/merge.ts";
import { nameList } from "../../workspace/changes/rewrite.ts";
import { nameOf } from "../../workspace/changes/trees.ts";
import { commitOf, currentBranch } from "../../workspace/git/commits.ts";
import type { Git } from "../../workspace/git/git.ts";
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

/** Runs while nothing else operates on the repository. `note` records the merge, so that the next goes on from it. */
export type PlanUser<Result> = (planned: MergePlan, note: (merged: Merged) => Promise<void>) => Promise<Result>;

export const commitMessageFor = (host: Host, chat: ChatId): string =>
  headline(titleOf(host, host.ledger.chat(chat)), 72) || "Changes from a Hostler session";

/** Changes nothing, and throws what `merge` would. */
export function previewMerge(host: Host, chat: ChatId, caller: ChatId): Promise<MergePlan> {
  return withPlan(host, chat, caller, async (planned) => planned);
}

/** Returns what to tell whoever asked. */
export function merge(host: Host, chat: ChatId, { message, caller, approved }: MergeOptions): Promise<string> {
  return withPlan(host, chat, caller, async (planned, note) => {
    if (approved !== undefined && planned.work.tree !== approved) {
      throw new ProtocolError(ErrorCode.conflict, "The worktree has changed since the merge was asked for. Ask again.");
    }
    if (isEmpty(planned)) return nothingToMerge(planned);
    const { into, changes } = planned;

    const { merged, whyUncommitted, keptIn } = await carryOut(planned, message ?? commitMessageFor(host, chat));
    await note(merged);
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

function withPlan<Result>(host: Host, id: ChatId, caller: ChatId | undefined, use: PlanUser<Result>): Promise<Result> {
  const { changesets, ledger, fleet } = host;
  if (fleet && ledger.chat(id).machine !== undefined) return fleet.relay.withMergePlan(ledger.chat(id), use);
  return changesets.operate(id, async (place, now) => {
    const leader = leaderOf(host, ledger.chat(id));
    const source = { ...(await sourceIn(host, place, now, caller)), merged: changesets.checkpoints.of(leader)?.merged };
    const planned = await planMerge(source, await destinationOf(host, id, worktreeAt(place)));
    return use(planned, (merged) => changesets.checkpoints.noteMerge(leader, place.git, merged));
  });
}

/** Throws unless the place is a worktree at rest. */
export function sourceIn(host: Host, place: Place, now: string, caller?: ChatId): Promise<Source> {
  const { startCommit } = worktreeAt(place);
  if (isBusy(host, place.root, caller)) {
    throw new ProtocolError(ErrorCode.turnInProgress, "A turn is running in that worktree. Wait for it, or cancel it.");
  }
  return readSource(place.git, now, startCommit);
}

function worktreeAt({ worktree, root }: Place): Worktree {
  if (!worktree) throw invalid(`That session has no worktree to merge: it works directly in ${root}.`);
  return worktree;
}

/** Whatever the checkout is on. */
export async function checkedOut(host: Host, git: Git): Promise<Destination> {
  const name = (await currentBranch(git)) ?? `the detached HEAD of ${git.folder}`;
  return { git, ref: "HEAD", name, now: (await host.changesets.checkpoints.take(git)).tree };
}

/** The base branch, wherever it is checked out now. With none, whatever the source checkout is on. */
async function destinationOf(host: Host, chat: ChatId, { source, baseBranch }: Worktree): Promise<Destination> {
  const { checkpoints } = host.changesets;
  const { git, project } = placeAt(host, chat);
  await host.worktrees.ensureAt(source);
  if (baseBranch === undefined) {
    const checkout = gitIn(host, { cwd: source, project });
    if (checkout?.folder !== source) throw invalid(`${source}, where this worktree came from, is gone. ${BY_PATCH}`);
    return checkedOut(host, checkout);
  }

  const ref = `refs/heads/${baseBranch}`;
  const fields = await git.list(["worktree", "list", "--porcelain", "-z"]);
  const upToBranch = fields.slice(0, fields.indexOf(`branch ${ref}`) + 1);
  const folder = upToBranch.findLast((field) => field.startsWith("worktree "))?.slice("worktree ".length);
  const checkout = folder === undefined ? undefined : gitIn(host, { cwd: resolve(folder), project });
  if (checkout) return { git: checkout, ref, name: baseBranch, now: (await checkpoints.take(checkout)).tree };

  if (!(await commitOf(git, ref))) throw invalid(`The base branch ${baseBranch} no longer exists. ${BY_PATCH}`);
  // A branch that is being rebased shows as checked out nowhere.
  const origin = gitIn(host, { cwd: source, project });
  if (origin) await refuseUnfinished(origin);
  return { git, ref, name: baseBranch };
}
