// Giving a new session a task, and following it to its end.
import { changesetUri } from "../protocol/changesets.ts";
import type { PermissionLevel, TaskInfo } from "../protocol/extensions.ts";
import type { ActiveTurn, ChatState, Message, Turn } from "../protocol/state.ts";
import { judgeTask } from "../protocol/task-outcome.ts";
import { replyText, resetTimeOf, taskOf, turnError } from "../protocol/turns.ts";
import type { Client } from "./client.ts";
import { RejectionError } from "./errors.ts";
import { createSession, type OpenSession } from "./sessions.ts";
import { isOver, TaskWatch } from "./task-watch.ts";
import { type PromptOptions, startTurn, turnsOf, userMessage } from "./turns.ts";

export interface SessionOptions {
  /** The default is the model's owner, or else the host's default. */
  agent?: string;
  /** An absolute path or a `file:` URL, on the host's machine. The default is its scratch folder. */
  folder?: string;
  level?: PermissionLevel;
  worktree?: boolean;
  /** The branch or commit that the worktree starts from. */
  base?: string;
  /** In a fleet: a name, a label or `any`. There, `folder` means the project with the same git remote. */
  machine?: string;
  /** In place of `folder`: the name or git remote of a project that another machine offers. */
  project?: string;
}

export interface RunOptions extends SessionOptions, PromptOptions {
  /** Hears the reply piece by piece. */
  onText?: (text: string) => void;
  /** Stops the task, with all that it has delegated. Its outcome is then `cancelled`. */
  signal?: AbortSignal;
}

export interface TaskResult {
  session: string | undefined;
  chat: string;
  task: string;
  outcome: "completed" | "failed" | "limit" | "cancelled";
  /** Why, for any other outcome than `completed`. */
  error?: string;
  /** If a vendor's limit made it fail, when that resets. */
  resetsAt?: string;
  /** What the chat's agent said in the last turn in which it said anything. */
  reply: string;
  spending: TaskInfo["spending"];
  chats: TaskInfo["chats"];
}

/** Resolves once the task and all that it delegated are over, however they end. It waits for any confirmation. */
export async function runTask(client: Client, text: string, options: RunOptions = {}): Promise<TaskResult> {
  const { onText, signal } = options;
  signal?.throwIfAborted();
  const { session, chat, task } = await startTask(client, userMessage(text, options), options);
  const watch = new TaskWatch(client, task);
  const wake = () => watch.touch();
  signal?.addEventListener("abort", wake);
  try {
    if (onText) {
      const report = textReporter(task, onText);
      report(chat.state);
      chat.onChange(report);
    }
    let info = await watch.next();
    while (!isOver(info) && !signal?.aborted) info = await watch.next();
    if (isOver(info)) await closingCheckpoint(client, chat.uri);
    else info = await client.request("x-hostler/stopTask", { target: task });
    return resultOf(info, chat.state);
  } finally {
    signal?.removeEventListener("abort", wake);
    for (const opened of [watch, chat, session]) opened.close();
  }
}

/** Creates a session and starts its first turn. A message that the host rejects leaves no session behind. */
export async function startTask(
  client: Client,
  message: Message,
  { agent, folder, level, worktree, base, machine, project }: SessionOptions = {},
): Promise<OpenSession & { task: string }> {
  const { model } = message;
  const wish = { machine, project, provider: agent, model: model?.id, folder, level };
  const elsewhere = (machine ?? project ?? model ?? agent) ? await client.request("x-hostler/place", wish) : null;
  const owner = elsewhere
    ? { provider: elsewhere.provider, id: elsewhere.model }
    : model && (await client.request("x-hostler/resolveModel", { model: model.id, provider: agent }));
  const { session, chat } = await createSession(client, {
    provider: owner?.provider ?? agent,
    workingDirectories: folder === undefined ? undefined : [folder],
    config: {
      permissionLevel: level,
      isolation: worktree || base ? "worktree" : undefined,
      branch: base,
      machine: elsewhere?.machine,
      project,
    },
  });
  const sent = { ...message, model: model && { ...model, id: owner?.id ?? model.id } };
  const turnId = await startTurn(client, chat.uri, sent).catch(async (error: unknown) => {
    if (error instanceof RejectionError) await client.request("disposeSession", { channel: session.uri });
    throw error;
  });
  const task = taskOf(await chat.until((state) => turnsOf(state).findLast(({ id }) => id === turnId)));
  if (task === undefined) throw new Error("The host did not say which task the turn belongs to. Is it a Hostler?");
  return { session, chat, task };
}

export const turnsIn = (task: string, chat: ChatState): (Turn | ActiveTurn)[] =>
  turnsOf(chat).filter((turn) => taskOf(turn) === task);

/** How a task that is over ended, as seen from one of its chats. */
export function resultOf(task: TaskInfo, state: ChatState): TaskResult {
  const { id, spending, chats } = task;
  const chat = state.resource;
  const session = chats.find((member) => member.chat === chat)?.session;
  const reply = turnsIn(id, state).map(replyText).findLast(Boolean) ?? "";
  return { session, chat, task: id, ...judge(task, state), reply, spending, chats };
}

/** Otherwise a program's edit right after the task could count as the turn's. */
export async function closingCheckpoint(client: Client, chat: string): Promise<void> {
  const channel = changesetUri(chat, { kind: "turn", turnId: "last" });
  await client.request("x-hostler/changes", { channel }).catch(() => {
    // There is none outside a repository, and the task's outcome stands either way.
  });
}

function judge(task: TaskInfo, state: ChatState): Pick<TaskResult, "outcome" | "error" | "resetsAt"> {
  if (task.state !== "stopped" && !task.chats.some(({ chat }) => chat === state.resource)) {
    return { outcome: "cancelled", error: "The chat was deleted." };
  }
  const endings = turnsIn(task.id, state).flatMap((turn) =>
    "state" in turn ? { state: turn.state, error: turnError(turn) } : [],
  );
  const isQueued = (state.queuedMessages ?? []).some((queued) => taskOf(queued) === task.id);
  const verdict = judgeTask(task, endings, isQueued);
  if (verdict.outcome === "completed") return verdict;
  if (verdict.outcome !== "failed") return { outcome: verdict.outcome, error: verdict.reason };
  return { outcome: "failed", error: verdict.error.message, resetsAt: resetTimeOf(verdict.error) };
}

/** It works from states, not actions, so a snapshot after a lost link drops nothing and repeats nothing. */
function textReporter(task: string, onText: (text: string) => void): (state: ChatState) => void {
  const reportedLengths = new Map<string, number>();
  return (state) => {
    for (const turn of turnsIn(task, state)) {
      for (const part of turn.responseParts) {
        if (part.kind !== "markdown") continue;
        const key = `${turn.id} ${part.id}`;
        const start = reportedLengths.get(key) ?? 0;
        if (part.content.length <= start) continue;
        const gap = start === 0 && reportedLengths.size > 0 ? "\n\n" : "";
        reportedLengths.set(key, part.content.length);
        onText(gap + part.content.slice(start));
      }
    }
  };
}
