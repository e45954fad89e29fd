// The requests that another machine may make. Any that is not listed is refused.
import { resolveTask } from "../../../host/delegation/task-view.ts";
import { getTask } from "../../../host/delegation/tasks.ts";
import { resolveTarget } from "../../../host/targets.ts";
import { clip } from "../../../host/text.ts";
import { ChangeOperation } from "../../../protocol/changesets.ts";
import type { TaskId } from "../../../protocol/identity.ts";
import type { Method, ResultOf } from "../../../protocol/messages.ts";
import { parseParams } from "../../../protocol/schemas/index.ts";
import type { Params } from "../../../protocol/schemas/params.ts";
import type { Chat } from "../../../store/records.ts";
import type { Fleet } from "../../fleet.ts";
import type { Use } from "../../offers.ts";
import { isPublic } from "../../private-chats.ts";
import { behind } from "../channels.ts";
import { admitChannel, admitContent, admitMessage, choiceOf, notForOthers } from "./admission.ts";

export interface Visit {
  fleet: Fleet;
  clientName: string | undefined;
  /** Has this host's own handler answer. */
  serve<M extends Offered>(method: M, params: Params<M>): Promise<ResultOf<M>>;
  /** The machine is to hear of the task's changes. */
  watch(task: TaskId): void;
}

type Offered = Extract<
  Method,
  | `${"create" | "dispose"}${"Session" | "Chat"}`
  | "invokeChangesetOperation"
  | `resource${"Read" | "Resolve"}`
  | `x-hostler/${"readRange" | "turns" | "changes" | "patch" | "resumeInbox"}`
  | `x-hostler/${"task" | "tasks" | "timeline" | "stopTask" | "extendTask"}`
>;

/** Each throws unless the offers allow the request. `next` serves it, with other params if it is given some. */
type Rule<M extends Offered> = (
  visit: Visit,
  params: Params<M>,
  next: (params?: Params<M>) => Promise<ResultOf<M>>,
) => Promise<ResultOf<M>>;

/** A merge is made on the machine that asks for it. */
const OPERATIONS: string[] = [
  ChangeOperation.commit,
  ChangeOperation.discard,
  ChangeOperation.restoreBefore,
  ChangeOperation.restoreAfter,
];

const onChannel =
  (use: Use) =>
  <Result>({ fleet }: Visit, { channel }: { channel: string }, next: () => Result): Result => {
    admitChannel(fleet, channel, use);
    return next();
  };

function onContent<Result>({ fleet }: Visit, { uri }: { uri: string }, next: () => Result): Result {
  admitContent(fleet, uri);
  return next();
}

const RULES: { [M in Offered]: Rule<M> } = {
  createSession({ fleet, clientName }, { channel, provider, workingDirectories = [], config: wanted }, next) {
    const { config, level } = choiceOf(clientName, wanted, "ask");
    const folder = fleet.offers.admitFolder(workingDirectories[0] ?? "", level);
    return next({ channel, provider, workingDirectories: [folder], config });
  },
  createChat({ fleet }, params, next) {
    admitChannel(fleet, params.channel, "act");
    if (params.initialMessage) admitMessage(fleet, params.initialMessage);
    return next({ ...params, workingDirectories: undefined });
  },
  disposeSession: onChannel("act"),
  disposeChat: onChannel("act"),
  invokeChangesetOperation({ fleet }, { channel, operationId }, next) {
    if (!OPERATIONS.includes(operationId)) throw notForOthers(fleet, `The operation "${clip(operationId, 80)}"`);
    admitChannel(fleet, channel, "act");
    fleet.offers.admitLevel("ask"); // it writes, even for a session that only reads
    return next();
  },
  "x-hostler/turns": onChannel("read"),
  "x-hostler/changes": onChannel("read"),
  "x-hostler/patch": onChannel("read"),
  resourceRead: onContent,
  resourceResolve: onContent,
  "x-hostler/readRange": onContent,

  "x-hostler/resumeInbox"({ fleet }, { target }, next) {
    fleet.offers.admit(resolveTarget(fleet.host, target), "act");
    return next();
  },
  "x-hostler/task"(visit, { target }, next) {
    visit.watch(admitTask(visit.fleet, target, "read"));
    return next();
  },
  "x-hostler/stopTask"({ fleet }, { target }, next) {
    admitTask(fleet, target, "act");
    return next();
  },
  "x-hostler/extendTask"({ fleet }, { target, grantLevel }, next) {
    for (const chat of ownMembers(fleet, admitTask(fleet, target, "act"))) fleet.offers.admit(chat, "act");
    if (grantLevel) fleet.offers.admitLevel(grantLevel);
    return next();
  },
  async "x-hostler/timeline"({ fleet }, { target }, next) {
    admitTask(fleet, target, "read");
    const { events, hasEarlier } = await next();
    return { events: events.filter(({ chat }) => isShown(fleet, behind(fleet.host, chat)?.chat)), hasEarlier };
  },
  async "x-hostler/tasks"({ fleet }, { target }, next) {
    fleet.offers.admit(resolveTarget(fleet.host, target), "read");
    const { tasks, nextCursor } = await next();
    // A task's title is the first message of the chat where it began.
    const titled = tasks.map((task) =>
      isShown(fleet, rootOfTask(fleet, task.id as TaskId)) ? task : { ...task, title: "" },
    );
    return { tasks: titled, nextCursor };
  },
};

export const isOffered = (method: string): method is Offered => Object.hasOwn(RULES, method);

export async function answerRequest(visit: Visit, method: string, raw: unknown): Promise<unknown> {
  if (!isOffered(method)) throw notForOthers(visit.fleet, `The request ${clip(method, 80)}`);
  return applyRule(visit, method, raw);
}

function applyRule<M extends Offered>(visit: Visit, method: M, raw: unknown): Promise<ResultOf<M>> {
  const params = parseParams(method, raw);
  return RULES[method](visit, params, (changed = params) => visit.serve(method, changed));
}

/** It can be read through any of its chats, and acted on through the one where it began. */
function admitTask(fleet: Fleet, target: string, use: Use): TaskId {
  const task = resolveTask(fleet.host, target);
  const chats = use === "read" ? ownMembers(fleet, task) : [rootOfTask(fleet, task)];
  const chat = chats.find((each) => each && fleet.offers.allows(each, use)) ?? chats[0];
  if (!chat) throw notForOthers(fleet, "That task");
  fleet.offers.admit(chat, use);
  return task;
}

const rootOfTask = ({ host }: Fleet, task: TaskId): Chat | undefined => host.ledger.findChat(getTask(host, task).root);

const ownMembers = ({ host }: Fleet, task: TaskId): Chat[] =>
  host.store.tasks
    .members(task)
    .map(({ chatId }) => host.ledger.chat(chatId))
    .filter(({ machine }) => machine === undefined);

const isShown = (fleet: Fleet, chat: Chat | undefined): boolean => chat !== undefined && isPublic(fleet, chat);
