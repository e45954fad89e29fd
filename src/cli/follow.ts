// Following a task to its end, as `run`, `wait` and the `--wait` options do.
import { oneLine } from "../client/harmless.ts";
import { type Client, isOver, type Subscription, type TaskInfo, TaskWatch } from "../client/index.ts";
import { closingCheckpoint, turnsIn } from "../client/tasks.ts";
import type { HostOptions } from "./connection.ts";
import { ExitCode } from "./exit.ts";
import { Inquiries } from "./inquiries.ts";
import { reportOutcome } from "./outcome.ts";
import { note } from "./output.ts";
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
  let isAsking = false;
  let shownLimit: string | undefined;

  const show = () => {
    // Streaming would write over the question.
    if (!isAsking && !options.json) for (const turn of turnsIn(taskId, chat.state)) transcript.show(turn);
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
  const code = reportOutcome({ task, chat: chat.state, shownLimit }, options);
  return interrupt.aborted ? ExitCode.interrupted : code;
}

interface Followed {
  chat: Subscription<"chat">;
  task: string;
  interrupt?: AbortSignal;
}
