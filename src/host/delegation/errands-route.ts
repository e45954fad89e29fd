// What delegation needs of a fleet: work for chats on other machines, and a task's limits across them.
import { ErrorCode, ProtocolError } from "../../protocol/errors.ts";
import type { PermissionLevel, TaskEvent } from "../../protocol/extensions.ts";
import type { ChatId, TaskId } from "../../protocol/identity.ts";
import type { Assignment, Chat, CheckoutState, Delivery, Outcome, Task } from "../../store/records.ts";
import type { Place } from "../fleet-route.ts";
import type { Host } from "../host.ts";

/** All but `timelines` join the open transaction. */
export interface ErrandsRoute {
  /** Makes the stand-in of a session that its first message will create. Returns its chat. */
  addChild(parent: Chat, child: RemoteChild): Chat;
  /** Refuses what that chat's machine is known to refuse. */
  guardMessage(caller: Chat, target: Chat): void;
  give(caller: Chat, delivery: Delivery, how: { isFirst: boolean; notify: boolean }): void;
  /** Takes a message out of a stand-in's queue, if it is still there. */
  takeBack(work: Assignment): void;
  callOff(top: Chat, which: CalledOff): void;
  /** Tells a giver's machine. Work that has no ending was folded into later work, or called off. */
  ended(work: Assignment, ending?: Ending): void;
  /** `hear` is called in a transaction, once the stand-in has finished. Returns the function that gives up. */
  watch(caller: Chat, target: Chat, hear: (ending: Ending) => void): () => void;
  /** The scheduler has drawn the consequences of a change to these chats, or to this task. */
  review(chats: Set<ChatId>): void;
  taskChanged(task: TaskId): void;

  /** How many the whole task is known to have used. Throws a `Shortage` if some are left, but none on this machine. */
  countOf(task: Task, counter: keyof Task["used"], caller: Chat): number;
  hasSlot(task: Task): boolean;
  /** Pauses the task here if this machine's share of a cap is spent, and no more can be had at once. */
  pauseIfShort(task: Task): boolean;
  /** Whether no other machine has anything of the task to do. */
  isQuietElsewhere(task: Task): boolean;
  /** What the other machines that can be reached have of the task's timeline. */
  timelines(task: Task): Promise<TaskEvent[]>;
}

export interface RemoteChild {
  place: Place;
  title: string;
  level: PermissionLevel;
  isolation: "folder" | "worktree";
  /** What its worktree starts with, and the clone here that has it. */
  start?: { project: string; state: CheckoutState };
}

export type Ending = Outcome | { phase: "deleted" };

/** A person's stop of a branch of one task, or an agent's of all but the tasks that began in the chats of `branch`. */
export type CalledOff = { task: TaskId } | { branch: ChatId[] };

/** A call that has to wait for more of a task's share, and is then tried again. */
export class Shortage extends ProtocolError {
  /** Resolves when the share has changed, the caller's turn has ended, or `signal` aborts. */
  readonly relief: (signal?: AbortSignal) => Promise<void>;

  constructor(relief: Shortage["relief"]) {
    super(ErrorCode.conflict, "This machine has used its share of the task's limit, and is waiting for more.");
    this.relief = relief;
  }
}

/** Absent unless the chat is a stand-in. */
export const machineOfChat = ({ fleet, ledger }: Host, id: ChatId): string | undefined =>
  fleet && ledger.findChat(id)?.machine;

/** Absent unless the task has reached another machine. */
export const sharesOf = ({ fleet }: Host, { share }: Task): ErrandsRoute | undefined => share && fleet?.errands;
