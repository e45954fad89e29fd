// Following a task to its end, as `run`, `wait` and the `--wait` options do.
import { changesetUri, type Client, type Subscription, type TaskInfo, taskOf, turnsOf } from "../client/index.ts";
import type { HostOptions } from "./connection.ts";
import { ExitCode } from "./exit.ts";
import { Inquiries } from "./inquiries.ts";
import { reportOutcome } from "./outcome.ts";
import { note, oneLine } from "./output.ts";
import { isOver, TaskWatch } from "./task-watch.ts";
import { Transcript } from "./transcript.ts";

export interface FollowOptions extends HostOptions {
  json?: boolean;
}

/** Enough of a chat's history to hold the turns of the task at hand. */
export const RECENT_TURNS = { view: { turns: 50 } };

/** Aborts on the first Ctrl-C, which gives the command time to cancel its task. The second ends the process. */
export function catchInterrupt(): AbortSignal {
  const interrupt = new AbortController();
  process.on("SIGINT", () => (interrupt.signal.aborted ? process.exit(ExitCode.interrupted) : interrupt.abort()));
  return interrupt.signal;
}

/** Shows `chat`'s turns in the task and resolves with the exit code. If `interrupt` aborts, it stops the task. */
export async function follow(
  client: Client,
  { chat, task: taskId, interrupt = new AbortController().signal }: Followed,
  options: FollowOptions,
): Promise<number> {
  const watch = new TaskWatch(client, taskId);
  const inquiries = new Inquiries(client, options, () => watch.touch());
  const transcript = new Transcript();
  const disconnected = new AbortController();
  const ownTurns = () => turnsOf(chat.state).filter((turn) => taskOf(turn) === taskId);
  let isAsking = false;
  let shownLimit: string | undefined;

  const show = () => {
    // Streaming would write over the question.
    if (!isAsking && !options.json) for (const turn of ownTurns()) transcript.show(turn);
  };
  chat.onChange(show);
  interrupt.addEventListener("abort", () => watch.touch());
  client.onStatus((status) => {
    if (status === "closed") disconnected.abort();
    if (status !== "reconnecting") return;
    transcript.makeRoom();
    note("Lost the host. Trying to reconnect…", "dim");
  });

  let task: TaskInfo;
  try {
    for (;;) {
      show();
      task = await watch.next();
      if (isOver(task)) break;
      if (interrupt.aborted) {
        task = await client.request("x-hostler/stopTask", { target: taskId });
        break;
      }
      if (task.limitReached && task.limitReached.message !== shownLimit) {
        transcript.makeRoom();
        note(oneLine(task.limitReached.message), "yellow");
      }
      shownLimit = task.limitReached?.message;

      const raise = await inquiries.next(task, AbortSignal.any([interrupt, disconnected.signal]));
      if (!raise) continue;
      transcript.makeRoom();
      isAsking = true;
      await raise();
      isAsking = false;
    }
  } finally {
    watch.close();
    transcript.end();
  }
  if (!interrupt.aborted) await closingCheckpoint(client, chat.uri);
  const isHeld = chat.state.queuedMessages?.some((queued) => taskOf(queued) === taskId) ?? false;
  const code = reportOutcome({ task, chat: chat.uri, turns: ownTurns(), isHeld, shownLimit }, options);
  return interrupt.aborted ? ExitCode.interrupted : code;
}

/** Otherwise a script's edit right after the command could count as the turn's. */
async function closingCheckpoint(client: Client, chat: string): Promise<void> {
  const channel = changesetUri(chat, { kind: "turn", turnId: "last" });
  await client.request("x-hostler/changes", { channel }).catch(() => {
    // There is none outside a repository, and the task's outcome stands either way.
  });
}

interface Followed {
  chat: Subscription<"chat">;
  task: string;
  interrupt?: AbortSignal;
}

/** The task that a turn belongs to, once the chat has that turn. */
export async function taskOfTurn(chat: Subscription<"chat">, turnId: string): Promise<string> {
  const task = taskOf(await chat.until((state) => turnsOf(state).findLast(({ id }) => id === turnId)));
  if (task === undefined) throw new Error("The host did not say which task the turn belongs to. Is it a Hostler?");
  return task;
}
