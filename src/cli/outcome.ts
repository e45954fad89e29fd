// How a task ended, for the person or for a script.
import { oneLine } from "../client/harmless.ts";
import {
  type ChatState,
  counted,
  formatCost,
  formatTokens,
  isResumable,
  RATE_LIMITED,
  type TaskInfo,
  turnError,
} from "../client/index.ts";
import { resultOf, type TaskResult, turnsIn } from "../client/tasks.ts";
import { shortId } from "../protocol/identity.ts";
import { INBOX_HELD } from "../protocol/task-outcome.ts";
import { ExitCode } from "./exit.ts";
import type { FollowOptions } from "./follow.ts";
import { commandLine, formatTime } from "./format.ts";
import { note, printJson } from "./output.ts";

interface Ending {
  task: TaskInfo;
  /** The followed chat. */
  chat: ChatState;
  shownLimit: string | undefined;
}

const EXIT_CODES = {
  completed: ExitCode.ok,
  failed: ExitCode.failed,
  limit: ExitCode.limit,
  cancelled: ExitCode.cancelled,
};

/** Prints it and returns the exit code. */
export function reportOutcome({ task, chat, shownLimit }: Ending, options: FollowOptions): number {
  const result = resultOf(task, chat);
  const error = withAdvice(result, chat, options);

  if (options.json) printJson({ ...result, error });
  if (error !== undefined && error !== shownLimit) note(`hostler: ${oneLine(error)}`, "red");
  if (!options.json && process.stderr.isTTY && result.outcome === "completed") {
    const spent = [`${formatTokens(task.spending)} tokens`, `cost ${formatCost(task.spending)}`];
    const size = task.chats.length > 1 ? [counted(task.chats.length, "chat")] : [];
    note([`session ${shortId(result.session ?? result.chat)}`, ...size, ...spent].join(" · "), "dim");
  }
  return EXIT_CODES[result.outcome];
}

function withAdvice(
  { task, outcome, error, resetsAt }: TaskResult,
  chat: ChatState,
  options: FollowOptions,
): string | undefined {
  const resume = commandLine(options, "resume", shortId(chat.resource));
  if (error === INBOX_HELD) return `${error} To let it run, use \`${resume}\`.`;
  const last = turnsIn(task, chat).at(-1);
  const canResume = outcome === "failed" && last && "state" in last && isResumable(last);
  if (!canResume) return error;
  if (resetsAt) {
    return `${error} The limit resets at ${formatTime(resetsAt)}. To go on then, run \`${resume} --at-reset\`.`;
  }
  const later = turnError(last)?.errorType === RATE_LIMITED ? " Add `--after 1h` to put that off." : "";
  // The host's advice is for any client. The command takes its place.
  return `${error?.replace(/ Resume [^.]*\.$/, "")} To take it up again, run \`${resume}\`.${later}`;
}
