// Answers what Codex asks of a chat. The hook asks first about each call, so Codex's own approval request is mostly
// for a call that is already permitted. It remains as a second guard, in case the hook did not run.
import { isInside } from "../../config/is-inside.ts";
import { textField } from "../../protocol/json.ts";
import type { ConversationContext, PermissionDecision } from "../agent.ts";
import type { OpenCall, Thread } from "./events.ts";
import { readingOf } from "./reading-command.ts";
import { useOfHook } from "./tool-use.ts";
import type { HookInput, ServerRequest } from "./wire.ts";

const ALLOWED: PermissionDecision = { allowed: true };

export async function answerHook(
  context: ConversationContext,
  thread: Thread,
  input: HookInput,
): Promise<PermissionDecision> {
  thread.modelHasReplied = true;
  if (input.parent_tool_use_id && thread.calls.get(input.parent_tool_use_id)?.permitted) return ALLOWED;
  const use = { ...useOfHook(input), subagentId: thread.subagent?.runId };
  const decision = context.isFreeRead?.(use) ? ALLOWED : await context.requestPermission(use);
  if (decision.allowed) thread.calls.set(use.id, { use, phase: "announced", permitted: true });
  return decision;
}

export async function answerRequest(
  context: ConversationContext,
  thread: Thread,
  { method, params }: ServerRequest,
): Promise<unknown> {
  switch (method) {
    case "item/tool/call": {
      const { ok, text } = await context.callTool({ id: params.callId, name: params.tool, input: params.arguments });
      return { success: ok, contentItems: [{ type: "inputText", text }] };
    }
    case "item/commandExecution/requestApproval": {
      const call = thread.calls.get(params.itemId);
      if (call?.use.effect.kind === "read" && params.cwd && params.cwd !== context.cwd) {
        return { decision: await decide(context, readingIn(context, params.cwd, call)) };
      }
      const elsewhere = params.cwd && !isInside(context.cwd, params.cwd) ? params.cwd : undefined;
      return { decision: await decide(context, call && elsewhere ? movedTo(elsewhere, call) : call) };
    }
    case "item/fileChange/requestApproval":
      return { decision: await decide(context, thread.calls.get(params.itemId)) };
    case "mcpServer/elicitation/request": {
      if (params._meta?.codex_approval_kind !== "mcp_tool_call") return { action: "decline" };
      // The request does not say which call it is for.
      const calls = [...thread.calls.values()].filter(({ use }) => use.name.startsWith("mcp__"));
      const decisions = await Promise.all(calls.map((call) => decide(context, call)));
      const accepted = decisions.length > 0 && !decisions.includes("decline");
      return accepted ? { action: "accept", content: {} } : { action: "decline" };
    }
    default:
      throw new Error(`Hostler does not support ${String(method)}.`);
  }
}

async function decide(context: ConversationContext, call: OpenCall | undefined): Promise<"accept" | "decline"> {
  if (call && !call.permitted) call.permitted = (await context.requestPermission(call.use)).allowed;
  return call?.permitted ? "accept" : "decline";
}

/** The hook is not told where a command will run, so its answer does not cover another folder. */
function movedTo(folder: string, call: OpenCall): OpenCall {
  const { use } = call;
  if (use.effect.kind !== "command") return call;
  const command = `cd ${JSON.stringify(folder)} && ${use.effect.command}`;
  return {
    ...call,
    permitted: false,
    use: { ...use, title: `${use.title} in ${folder}`, input: { command }, effect: { kind: "command", command } },
  };
}

/** The same holds for a read, whose relative paths then name other files. */
function readingIn(context: ConversationContext, folder: string, call: OpenCall): OpenCall {
  const effect = readingOf(textField(call.use.input, "command"), folder) ?? call.use.effect;
  const use = { ...call.use, title: `${call.use.title} in ${folder}`, effect };
  return { ...call, use, permitted: context.isFreeRead?.(use) ?? false };
}
