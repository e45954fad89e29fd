// From a changeset's channel to the two trees that it compares.
import { type ChangeScope, parseChangesetUri } from "../../protocol/changesets.ts";
import { ErrorCode, invalid, ProtocolError } from "../../protocol/errors.ts";
import type { ChatId } from "../../protocol/identity.ts";
import type { Chat, Worktree } from "../../store/records.ts";
import { carryOver } from "../../workspace/changes/checkpoint.ts";
import { mainCheckoutOf } from "../../workspace/git/checkout.ts";
import { commitOf, emptyTree } from "../../workspace/git/commits.ts";
import type { Git } from "../../workspace/git/git.ts";
import type { Host } from "../host.ts";
import { findChannel, sessionOf } from "../targets.ts";
import { clip } from "../text.ts";
import { notAWorktree } from "../worktrees/sites.ts";
import type { TurnCheckpoints } from "./checkpoints.ts";
import { ownWorktree, type Place, placeOf } from "./places.ts";

const USUAL_BASES = ["refs/remotes/origin/HEAD", "refs/heads/main", "refs/heads/master"];

/** A session's changesets are those of its default chat. */
export interface Changeset {
  chat: ChatId;
  scope: ChangeScope;
}

export interface Range {
  git: Git;
  from: string;
  to: string;
}

/** Gives a checkpoint of a checkout as it is now. */
export type Now = (git: Git) => Promise<string>;

export function findChangeset(host: Host, uri: string): Changeset | undefined {
  const parsed = parseChangesetUri(uri);
  const owner = parsed && findChannel(host, parsed.owner);
  return owner && { chat: "chat" in owner ? owner.chat.id : owner.session.defaultChat, scope: parsed.scope };
}

export function changesetAt(host: Host, uri: string): Changeset {
  const changeset = findChangeset(host, uri);
  if (!changeset) throw new ProtocolError(ErrorCode.sessionNotFound, `There is no changeset ${clip(uri, 200)}.`);
  return changeset;
}

/** Puts a turn's id in the place of its number, or of `last`. */
export function withTurnIds(host: Host, { chat, scope }: Changeset): Changeset {
  const { turns } = host.store;
  const { latest, state } = host.ledger.chat(chat);
  const idOf = (name: string): string => {
    if (!latest || !/^(last|\d{1,9})$/.test(name) || turns.ordinalOf(chat, name) !== undefined) return name;
    const ordinal = name === "last" ? latest.ordinal : Number(name) - 1;
    return ((ordinal === latest.ordinal && state.activeTurn) || turns.at(chat, ordinal))?.id ?? name;
  };
  if (scope.kind === "turn") return { chat, scope: { ...scope, turnId: idOf(scope.turnId) } };
  if (scope.kind !== "compare-turns") return { chat, scope };
  return {
    chat,
    scope: { ...scope, originalTurnId: idOf(scope.originalTurnId), modifiedTurnId: idOf(scope.modifiedTurnId) },
  };
}

export function placeAt(host: Host, id: ChatId): Place {
  const chat = host.ledger.chat(id);
  const place = placeOf(host, chat);
  if (!place) throw invalid(`${sessionOf(host, chat).cwd} is not in a git repository, so its changes are not tracked.`);
  const { worktree, isOnDisk, root, project } = place;
  if (worktree && isOnDisk && mainCheckoutOf(root) === root) throw notAWorktree(root, project);
  return place;
}

export async function rangeOf(
  host: Host,
  { chat: id, scope }: Changeset,
  takeNow: Now = async (git) => (await host.changesets.checkpoints.take(git)).tree,
): Promise<Range> {
  const { checkpoints } = host.changesets;
  await checkpoints.settled(host.ledger.chat(id).sessionId);
  const chat = host.ledger.chat(id);
  const place = placeAt(host, id);
  const { git, root, isOnDisk, worktree } = place;
  const history = checkpoints.of(chat);
  const counted = history?.root === root ? history : undefined;
  const last = savedAt(host, root) ?? counted?.seen ?? worktree?.startCommit;
  const now = async () => (isOnDisk ? takeNow(git) : (last ?? emptyTree(git)));

  if (scope.kind === "turn") {
    const turn = turnCheckpoints(host, chat, scope.turnId);
    const to = turn?.after ?? (await now());
    return { git, from: turn?.before ?? to, to };
  }
  if (scope.kind === "compare-turns") {
    const endOf = async (turnId: string) => turnCheckpoints(host, chat, turnId)?.after ?? now();
    return { git, from: await endOf(scope.originalTurnId), to: await endOf(scope.modifiedTurnId) };
  }
  const to = await now();
  if (scope.kind === "session") {
    const own = ownWorktree(host, chat);
    if (!counted) return { git, from: own?.startCommit ?? to, to };
    const { start, seen, working } = counted;
    return { git, from: own || working.length > 0 ? start : await carryOver(git, start, seen, to), to };
  }
  const head = await commitOf(git, isOnDisk ? "HEAD" : `refs/heads/${worktree?.branch}`);
  const fork = head && scope.kind === "branch" ? await forkPoint(git, head, worktree) : undefined;
  return { git, from: fork ?? head ?? (await emptyTree(git)), to };
}

/** Absent for a turn that has only just begun. A fork's first turns are found in the chat that it came from. */
export function turnCheckpoints(host: Host, chat: Chat, turnId: string): TurnCheckpoints | undefined {
  if (host.store.turns.ordinalOf(chat.id, turnId) === undefined) {
    throw new ProtocolError(ErrorCode.notFound, `The chat has no turn ${clip(turnId, 80)}.`);
  }
  const found = host.changesets.checkpoints.of(chat)?.turns.find(({ id }) => id === turnId);
  if (found || chat.state.activeTurn?.id === turnId) return found;
  const source = chat.state.origin?.kind === "fork" ? findChannel(host, chat.state.origin.chat) : undefined;
  if (source && "chat" in source && source.chat.id !== chat.id) return turnCheckpoints(host, source.chat, turnId);
  throw new ProtocolError(
    ErrorCode.notFound,
    "That turn has no checkpoint: it is too old, or ran outside this repository.",
  );
}

/** What a worktree held when it was put away, which may be more than its last checkpoint has. */
function savedAt(host: Host, root: string): string | undefined {
  const site = host.store.sites.get(root);
  return site?.phase.kind === "present" ? undefined : site?.state.commit;
}

async function forkPoint(git: Git, head: string, worktree: Worktree | undefined): Promise<string | undefined> {
  const own = [worktree?.baseBranch && `refs/heads/${worktree.baseBranch}`, worktree?.startCommit];
  for (const name of worktree ? own : USUAL_BASES) {
    const base = name && (await commitOf(git, name));
    if (base) return git.find(["merge-base", base, head]);
  }
  return undefined;
}
