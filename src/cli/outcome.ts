// How a task ended, for the person or for a script.
import { type ActiveTurn, isResumable, replyText, type TaskInfo, type Turn, turnError } from "../client/index.ts";
import { ExitCode } from "./exit.ts";
import type { FollowOptions } from "./follow.ts";
import { commandLine, counted, formatCost, formatTokens, shortId } from "./format.ts";
import { note, oneLine, printJson } from "./output.ts";

interface Ending {
  task: TaskInfo;
  /** The followed chat, and its turns in the task. */
  chat: string;
  turns: (Turn | ActiveTurn)[];
  /** A message of the task is still in its inbox. */
  isHeld: boolean;
  shownLimit: string | undefined;
}

const EXIT_CODES = {
  completed: ExitCode.ok,
  failed: ExitCode.failed,
  limit: ExitCode.limit,
  cancelled: ExitCode.cancelled,
};

/** Prints it and returns the exit code. */
export function reportOutcome(ending: Ending, options: FollowOptions): number {
  const { task, chat, turns } = ending;
  const session = task.chats.find((member) => member.chat === chat)?.session;
  const { outcome, error } = judge(ending, options);

  if (options.json) {
    const reply = turns.map(replyText).findLast(Boolean) ?? "";
    printJson({ session, chat, task: task.id, outcome, error, reply, spending: task.spending, chats: task.chats });
  }
  if (error !== undefined && error !== ending.shownLimit) note(`hostler: ${oneLine(error)}`, "red");
  if (!options.json && process.stderr.isTTY && outcome === "completed") {
    const spent = [`${formatTokens(task.spending)} tokens`, `cost ${formatCost(task.spending)}`];
    const size = task.chats.length > 1 ? [counted(task.chats.length, "chat")] : [];
    note([`session ${shortId(session ?? chat)}`, ...size, ...spent].join(" · "), "dim");
  }
  return EXIT_CODES[outcome];
}

function judge(
  { task, chat, turns, isHeld }: Ending,
  options: FollowOptions,
): { outcome: keyof typeof EXIT_CODES; error?: string } {
  if (task.state === "stopped") return { outcome: "cancelled", error: "The task was cancelled." };
  if (!task.chats.some((member) => member.chat === chat)) {
    return { outcome: "cancelled", error: "The chat was deleted." };
  }
  if (task.limitReached) return { outcome: "limit", error: task.limitReached.message };

  const resume = commandLine(options, "resume", shortId(chat));
  const ended = turns.filter((turn) => "state" in turn);
  const failed = ended.findLast(({ state }) => state === "error");
  if (failed) {
    const canResume = failed === turns.at(-1) && isResumable(failed);
    const message = turnError(failed)?.message ?? "The turn failed.";
    if (!canResume) return { outcome: "failed", error: message };
    // The host's advice is for any client. The command takes its place.
    return {
      outcome: "failed",
      error: `${message.replace(/ Resume [^.]*\.$/, "")} To take it up again, run \`${resume}\`.`,
    };
  }
  if (ended.at(-1)?.state === "cancelled") return { outcome: "cancelled", error: "The turn was cancelled." };
  if (isHeld) {
    return { outcome: "cancelled", error: `The chat's inbox is held. To let it run, use \`${resume}\`.` };
  }
  return { outcome: "completed" };
}
