// The commands with which an agent gives, follows and ends work.
import { oneLine } from "../../client/harmless.ts";
import { type ChatPhase, counted, type PermissionLevel } from "../../client/index.ts";
import { shortId } from "../../protocol/identity.ts";
import { ExitCode } from "../exit.ts";
import { readPrompt } from "../input.ts";
import { note, print, printJson, printResult } from "../output.ts";
import { workingFolder } from "../working-folder.ts";
import type { AgentTools } from "./agent-tools.ts";

interface Json {
  json?: boolean;
}

interface RunOptions extends Json {
  agent?: string;
  model?: string;
  effort?: string;
  machine?: string;
  cwd?: string;
  worktree?: boolean;
  permissions?: PermissionLevel;
  detach?: boolean;
}

interface WaitResult {
  reason: string;
  results: { chat: string; outcome: ChatPhase | "deleted"; text?: string; error?: string }[];
  note?: string;
}

const EXIT_CODES: Record<string, number> = {
  completed: ExitCode.ok,
  cancelled: ExitCode.cancelled,
  deleted: ExitCode.cancelled,
};

export async function run(tools: AgentTools, options: RunOptions, words: string[]): Promise<number | void> {
  const created = await tools.text("create_session", {
    prompt: await readPrompt(words),
    provider: options.agent,
    model: options.model,
    reasoningEffort: options.effort,
    machine: options.machine,
    workspace: workingFolder(options),
    worktree: options.worktree ?? false,
    permissionLevel: options.permissions,
  });
  const session = /agent-host-session:\S+/.exec(created)?.[0] ?? "";
  if (!options.detach) {
    // So that the agent can wait again if its shell gives up on this command.
    note(created);
    return wait(tools, options, session);
  }
  if (options.json) printJson({ session });
  else print(shortId(new URL(session).pathname));
}

export async function send(
  tools: AgentTools,
  options: Json & { steer?: boolean; wait?: boolean },
  session: string,
  words: string[],
): Promise<number | void> {
  const input = { session, message: await readPrompt(words), delivery: options.steer ? "steer" : "queue" };
  if (options.wait) {
    // With `wait`, a circle of waits is refused before the message is sent.
    return follow(tools, options, session, await tools.data("send_message", { ...input, wait: true }));
  }
  const receipt = await tools.data<{ action: string; note?: string }>("send_message", input);
  if (options.json) printJson(receipt);
  else print(`Sent: ${receipt.action}. ${receipt.note ?? ""}`.trimEnd());
}

export async function wait(tools: AgentTools, options: Json, chat: string): Promise<number> {
  return follow(tools, options, chat, await tools.data("wait_for", { chats: [chat] }));
}

async function follow(tools: AgentTools, options: Json, chat: string, waited: WaitResult): Promise<number> {
  if (waited.reason === "timeout") return wait(tools, options, chat);
  const [result] = waited.results;
  if (options.json) {
    printJson({ chat: result?.chat, outcome: result?.outcome, error: result?.error, reply: result?.text });
  } else if (result?.text) print(result.text);
  for (const line of [result?.error, waited.note]) if (line) note(oneLine(line));
  return EXIT_CODES[result?.outcome ?? ""] ?? ExitCode.failed;
}

export async function cancel(tools: AgentTools, { json }: Json, chat: string): Promise<void> {
  const stopped = await tools.data<{ count: number }>("cancel_work", { chat });
  if (json) printJson(stopped);
  else print(`Cancelled the work of ${counted(stopped.count, "chat")}.`);
}

export async function rm(tools: AgentTools, { json }: Json, sessions: string[]): Promise<void> {
  const deleted = [];
  for (const session of sessions) {
    const message = await tools.text("delete_session", { session });
    deleted.push({ session, message });
    if (!json) print(message);
  }
  if (json) printJson(deleted);
}

export async function merge(tools: AgentTools, options: Json & { message?: string }, session: string): Promise<void> {
  const message = await tools.text("merge_session", { session, message: options.message });
  printResult(options, { message }, message);
}
