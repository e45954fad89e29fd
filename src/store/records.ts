// What the store keeps. These shapes are the stored format: changing one needs a migration.
import type { PendingKind } from "../protocol/actions.ts";
import type { ChatPhase, LimitReached, Limits, PermissionLevel, Sender, Spending } from "../protocol/extensions.ts";
import type { AgentId, ChatId, SessionId, TaskId } from "../protocol/identity.ts";
import type { Changes, ChatState, Message, SessionState } from "../protocol/state.ts";
import type { HeldShare, HomeShare } from "./sharing.ts";

/** Where an agent works. */
export interface Workspace {
  cwd: string;
  /** The root of the repository around `cwd`, or else `cwd`. For a worktree of the host's, the one that it came from. */
  project: string;
  worktree?: Worktree;
}

/** A git worktree that the host has made. */
export interface Worktree {
  /** Its root. `cwd` may be a folder within. */
  path: string;
  branch: string;
  /** The checkout that it was made from, which is where its work is merged. It may be another worktree. */
  source: string;
  /** The branch that it is merged into. Absent if it was made from a detached HEAD or a bare commit. */
  baseBranch?: string;
  /** All that it started with, the source's uncommitted edits included. */
  startCommit: string;
}

/** What a checkout holds. */
export interface CheckoutState {
  head: string;
  branch?: string;
  /** `head`, or else a commit on it that has the working tree, and whose second parent has the index. */
  commit: string;
}

/** Where a session or chat is to work from its next turn on. */
export interface Move {
  cwd: string;
  /** It is to work not in `cwd` itself, but at the same place in a new worktree. */
  worktree?: WorktreePlan;
}

export interface WorktreePlan {
  /** Of its folder, and in its branch. Absent if it is to be named after the first message. */
  name?: string;
  start: { kind: "base"; base?: string } | { kind: "current" } | { kind: "captured"; state: CheckoutState };
  /** Set if another machine sent the start. It may have a folder to work in that the checkout here lacks. */
  sent?: { subfolder: string };
}

/** A worktree as it is on disk. Each phase is stored before the work that it stands for. It may outlive its session. */
export interface Site {
  worktree: Worktree;
  project: string;
  start: CheckoutState;
  /** What the folder held when it was last removed, and is given when it is next made. */
  state: CheckoutState;
  /** Its last checkpoint since it was made, in case its folder is removed by hand. */
  seen?: { tree: string; head?: string; atSeconds: number };
  /** While `checkingOut`, the folder holds nothing that is not also elsewhere. */
  phase: { kind: "absent" | "checkingOut" | "unpacking" | "present" } | ({ kind: "removing" } & Removal);
  needsSetUp: boolean;
  /** To be shown in the turn that sets it up. */
  notes: string[];
  /** It may be present though nobody needs it, or the other way round. */
  unsettled: boolean;
}

export interface Removal {
  /** A file that has changed since is kept. */
  savedAtMs: number;
  /** Paths that were not saved, but come back from the source. */
  replaceable: string[];
  /** Paths that are in the saved commit, but maybe not as they are on disk. */
  unsaved: string[];
}

export interface Session extends Workspace {
  id: SessionId;
  /** The channel, spelled as its creator spelled it. */
  uri: string;
  agent: AgentId;
  createdAt: string;
  /** For a turn that began after the clock had gone back: a time that puts it ahead of the sessions from before. */
  usedAt?: string;
  defaultChat: ChatId;
  /** False until it has a message or a title: clients open sessions that they never use. */
  listed: boolean;
  /** The tools and commands that the person has allowed for the rest of the session. */
  allowed: string[];
  /** Its agent's editing tools have changed a file. */
  hasEdits?: boolean;
  /** The address of the last pull request that its agent opened. */
  pullRequest?: string;
  /** For all its chats, before the first turn of any. */
  move?: Move;
  /** Set on a stand-in for a session on that machine. It runs nothing, and its `cwd` is no path of this one's. */
  machine?: string;
  /** The git remote of a stand-in's project. */
  remote?: string;
  state: SessionState;
}

export interface Chat {
  id: ChatId;
  uri: string;
  sessionId: SessionId;
  /** As its session's. */
  machine?: string;
  /** On a stand-in that has work from this host, or is waited for here. Absent if there is nothing to say. */
  standing?: Standing;
  /** The chats whose agents created it, from the one that a person opened down to its parent. */
  ancestors: ChatId[];
  /** Set once it has moved out of its session's. */
  workspace?: Workspace;
  move?: Move;
  /** The model of its last turn that named one. */
  model?: Message["model"];
  /** How the runtime's conversation is next opened. */
  conversation: { kind: "new" } | { kind: "resume"; handle: string } | ({ kind: "fork" } & Checkpoint);
  /** Set while its conversation is out with the runtime's own CLI. */
  handOver?: HandOver;
  /** To be shown at the start of its next turn. */
  remarkDue?: string;
  /** For a side chat, the stored text of the history that it was opened beside. */
  backgroundUri?: string;
  /** Set on the one chat of an outside caller, whose agent the host does not run. All its calls are in this task. */
  outside?: { task: TaskId; tokenDigest: string };
  /** A person cancelled its turn, so its inbox waits for them. */
  held: boolean;
  /** The turn that is running, or else the last one that ran. */
  latest?: TurnOrigin;
  /** The size of its changeset at its last checkpoint. No chat action carries it, so it is not in `state`. */
  changes?: Changes;
  /** `turns` is always empty here: finished turns are read from the store. */
  state: ChatState;
}

/** Where a conversation stood when it was handed to its runtime's own CLI. */
export interface HandOver {
  handle: string;
  /** The place in the chat of the CLI's first turn. */
  ordinal: number;
  /** A turn that began at this time or later is the CLI's. */
  sinceMs: number;
  /** So is any after this many, by the runtime's count. Absent if the conversation could not be read then. */
  earlierTurns?: number;
  /** Of the conversation, when it was last read. */
  version?: string;
  /** The person has gone back past some of the earlier turns. */
  isRewound?: boolean;
}

/** What keeps a chat on another machine from finishing, besides its own turns. */
export interface Standing {
  needsPerson: boolean;
  /** The assignments whose messages wait for a person to resume it. */
  heldBack: string[];
  /** The chats that must finish first, however indirectly. */
  awaits: ChatId[];
}

/** The person's message that a turn descends from. */
export interface Cause {
  task: TaskId;
  /** The chats that the chain of messages has visited, ending with the one that it is in. */
  path: ChatId[];
}

export interface TurnOrigin {
  /** Its place in the chat, from 0. */
  ordinal: number;
  sender: Sender;
  cause: Cause;
}

/** Where a runtime can fork a conversation. */
export interface Checkpoint {
  handle: string;
  checkpoint: string;
}

export interface Delivery {
  id: string;
  chatId: ChatId;
  kind: PendingKind;
  message: Message;
  sender: Sender;
  /** The chat that sent it, if one did. */
  from?: ChatId;
  /** Set on the host's word that work has ended, or needs a person. */
  notice?: { about: ChatId; of: "end" | "need" };
  cause: Cause;
  /** Rises with each edit. */
  revision: number;
  /** It is being handed to the running turn, so it can no longer be changed or started. */
  inFlight?: boolean;
  /** It was sent to steer, and is in the queue only because a later message took the steering slot. */
  displaced?: boolean;
}

export interface Task {
  id: TaskId;
  /** `short`: paused on this machine alone, until it gets a larger share. */
  state: "active" | "paused" | "stopped" | "short";
  /** The chat that the person wrote to. */
  root: ChatId;
  /** When its first turn started. */
  startedAt?: string;
  limits: Limits;
  used: { created: number; messages: number };
  spending: Spending;
  allowDelegation: boolean;
  grantLevel?: PermissionLevel;
  limitReached?: LimitReached;
  /** Set once it has reached another machine. */
  share?: HomeShare | HeldShare;
}

export interface TaskMember {
  chatId: ChatId;
  broughtBy?: ChatId;
  spending: Spending;
  /** Of a stand-in, as its machine last told the task's home. */
  phase?: ChatPhase;
  /** What this machine last told the task's home. */
  reported?: { phase: ChatPhase; spending: Spending };
}

export interface Outcome {
  phase: ChatPhase;
  /** What the agent said last. For a turn that did not complete, its output so far. */
  text: string;
  error?: string;
  /** How many earlier turns on the same work failed or were interrupted. */
  earlierFailures: number;
}

/** Work that one chat has given another. While it is `open`, the giver is owed a notice. */
export interface Assignment {
  /** That of the message that carried the work. */
  id: string;
  from: ChatId;
  to: ChatId;
  /** That of the message, so its path ends with `to`. */
  cause: Cause;
  /** The work came with the creation of `to`. */
  isFirst: boolean;
  /** `withheld`: finished, but its notice would pass the limit on visits. */
  state: "open" | "withheld" | "closed";
  /** The turn of `to` that took the message up. Absent while it is queued. */
  ordinal?: number;
  toldOfNeed?: boolean;
  /** It is closed because its giver has heard how it ended. */
  wasReported?: boolean;
  /** The latest turn of `to` when a person stopped the work. Until a later one, it counts as cancelled. */
  stoppedAfter?: number;
  /** How the work ended, once the machine of a stand-in has said. */
  ending?: Outcome;
}
