// What a person can do to a changeset: commit it, discard a file, restore to a turn, or merge it.
import { join } from "node:path";
import { ChangeOperation, type ChangeScope, COMMIT_MESSAGE_KEY } from "../../protocol/changesets.ts";
import { ErrorCode, invalid, ProtocolError } from "../../protocol/errors.ts";
import type { ParamsOf } from "../../protocol/messages.ts";
import type { ChangesetOperation } from "../../protocol/reducers/changeset.ts";
import { reversed, whyUnstored } from "../../workspace/changes/checkpoint.ts";
import { commitChanges } from "../../workspace/changes/commit.ts";
import { nameList, refuseUnfiltered, refuseWithheld, rewriteFiles } from "../../workspace/changes/rewrite.ts";
import {
  type Change,
  changedPaths,
  compareTrees,
  hasGitlink,
  nameOf,
  rawPathOf,
  withChanges,
} from "../../workspace/changes/trees.ts";
import { commitOf, emptyTree } from "../../workspace/git/commits.ts";
import { pathOf } from "../folders.ts";
import type { Host } from "../host.ts";
import { sessionOf } from "../targets.ts";
import { clip } from "../text.ts";
import { commitMessageFor, merge } from "./merging.ts";
import { isBusy, type Place } from "./places.ts";
import { type Changeset, type Range, rangeOf } from "./ranges.ts";

type Request = ParamsOf<"invokeChangesetOperation">;

const KEPT = "What it overwrites is kept in a git ref.";
const WORKING_TREE: ChangeScope["kind"][] = ["session", "branch", "uncommitted"];

const OPERATIONS: (Omit<ChangesetOperation, "status"> & { on: ChangeScope["kind"][] })[] = [
  { id: ChangeOperation.commit, on: WORKING_TREE, label: "Commit", icon: "git-commit", scopes: ["changeset"] },
  {
    id: ChangeOperation.discard,
    on: [...WORKING_TREE, "turn"],
    label: "Discard Changes",
    icon: "discard",
    scopes: ["resource"],
    confirmation: `Put this file back as it was before these changes? ${KEPT}`,
  },
  {
    id: ChangeOperation.restoreBefore,
    on: ["turn"],
    label: "Restore to Before This Turn",
    icon: "history",
    scopes: ["changeset"],
    confirmation: `Put every file in the repository back as it was before this turn? ${KEPT}`,
  },
  {
    id: ChangeOperation.restoreAfter,
    on: ["turn"],
    label: "Restore to After This Turn",
    icon: "history",
    scopes: ["changeset"],
    confirmation: `Put every file in the repository back as this turn left it? ${KEPT}`,
  },
  {
    id: ChangeOperation.merge,
    on: ["session", "branch"],
    label: "Merge into Base",
    icon: "git-merge",
    scopes: ["changeset"],
    confirmation: "Merge this worktree's work into its base? If that would conflict, nothing is changed.",
  },
];

export function operationsOn(host: Host, { chat, scope }: Changeset): ChangesetOperation[] {
  const { worktree } = sessionOf(host, host.ledger.chat(chat));
  return OPERATIONS.flatMap(({ on, ...operation }) =>
    on.includes(scope.kind) && (worktree || operation.id !== ChangeOperation.merge)
      ? { ...operation, status: "idle" }
      : [],
  );
}

/** Returns what to tell the person. */
export async function invoke(host: Host, changeset: Changeset, request: Request): Promise<string> {
  const { operationId, _meta } = request;
  const { views } = host.changesets;
  const offered = operationsOn(host, changeset).map(({ id }) => id);
  // A merge says for itself why it is not on offer.
  if (
    !offered.includes(operationId) &&
    (operationId !== ChangeOperation.merge || !WORKING_TREE.includes(changeset.scope.kind))
  ) {
    throw invalid(
      `This changeset has no operation "${clip(operationId, 80)}". It has: ${offered.join(", ") || "none"}.`,
    );
  }

  views.showOperation(changeset, operationId, "running");
  try {
    const message = await (operationId === ChangeOperation.merge
      ? merge(host, changeset.chat, { message: _meta?.[COMMIT_MESSAGE_KEY] })
      : host.changesets.operate(changeset.chat, (place, now) => perform(host, changeset, place, now, request)));
    views.showOperation(changeset, operationId, "idle");
    return message;
  } catch (error) {
    const message = error instanceof ProtocolError ? error.message : "It failed. The host's log says why.";
    views.showOperation(changeset, operationId, "error", { errorType: operationId, message });
    throw error;
  }
}

async function perform(host: Host, changeset: Changeset, place: Place, now: string, request: Request): Promise<string> {
  const { operationId, target, _meta } = request;
  const range = await rangeOf(host, changeset, async () => now);
  if (operationId === ChangeOperation.commit) {
    return commit(range, _meta?.[COMMIT_MESSAGE_KEY] ?? commitMessageFor(host, changeset.chat));
  }
  if (operationId === ChangeOperation.discard) {
    if (target?.kind !== "resource") throw invalid('Name the file to discard, as a target of the kind "resource".');
    const path = pathOf(target.resource);
    const change = (await host.changesets.list(range)).find((each) => join(place.root, nameOf(each)) === path);
    if (!change) {
      throw new ProtocolError(ErrorCode.notFound, `${clip(target.resource, 200)} is not among these changes.`);
    }
    return discard(range, now, change);
  }
  if (isBusy(host, place.root)) {
    throw new ProtocolError(ErrorCode.turnInProgress, "A turn is running in this folder. Wait for it, or cancel it.");
  }
  return restore(range, now, operationId === ChangeOperation.restoreBefore ? range.from : range.to);
}

/** Commits those of the changeset's files that differ from HEAD. */
async function commit({ git, from, to }: Range, message: string): Promise<string> {
  const head = await commitOf(git, "HEAD");
  const paths = await changedPaths(git, from, to);
  const uncommitted = await compareTrees(git, head ?? (await emptyTree(git)), to);
  const wanted = uncommitted.filter((change) => paths.has(rawPathOf(change)));
  refuseWithheld(wanted);
  const changes = wanted.filter((change) => !whyUnstored(change));
  const large = leftAlone("Left out, as too large", wanted.filter(whyUnstored));
  if (changes.length === 0) throw invalid(`There is nothing to commit.${large}`);
  const made = await commitChanges(git, head, changes, message);
  return `Committed ${nameList(changes.map(nameOf))} as ${made.slice(0, 8)}.${large}`;
}

async function discard({ git }: Range, now: string, change: Change): Promise<string> {
  const name = nameList([nameOf(change)]);
  const wanted = await withChanges(git, now, [reversed(change)]);
  const changes = await compareTrees(git, now, wanted);
  await refuseUnfiltered(git, changes, wanted);
  if (changes.some(hasGitlink)) {
    throw invalid(`${name} is a submodule, or was too large or unfiltered to keep a copy of. Undo it by hand.`);
  }
  if (changes.length === 0) return `${name} is already as it was.`;
  return `Discarded the changes to ${name}. ${keptIn(await rewriteFiles(git, now, wanted, `discarding ${name}`))}`;
}

async function restore({ git }: Range, now: string, checkpoint: string): Promise<string> {
  const all = await compareTrees(git, now, checkpoint);
  await refuseUnfiltered(git, all, checkpoint);
  const changes = all.filter((change) => !hasGitlink(change));
  const skipped = leftAlone("Left alone, as submodules, too large or unfiltered", all.filter(hasGitlink));
  if (changes.length === 0) return `The files are already as they were then.${skipped}`;
  const ref = await rewriteFiles(git, now, await withChanges(git, now, changes), "restoring to a turn");
  return `Restored ${nameList(changes.map(nameOf))}. ${keptIn(ref)}${skipped}`;
}

const keptIn = (ref = "the last commit"): string => `What was there is kept in ${ref}.`;

const leftAlone = (why: string, changes: Change[]): string =>
  changes.length > 0 ? ` ${why}: ${nameList(changes.map(nameOf))}.` : "";
