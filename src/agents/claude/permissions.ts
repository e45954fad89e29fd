// Puts every tool call that is not a free read before the host.
import { setImmediate } from "node:timers/promises";
import type { CanUseTool, HookCallback, Options } from "@anthropic-ai/claude-agent-sdk";
import type { ConversationContext, PermissionDecision } from "../agent.ts";
import { answerQuestions, QUESTION_TOOL } from "./questions.ts";
import type { Tasks } from "./tasks.ts";
import { describeTool, type ToolCall } from "./tool-use.ts";

/** A person may be away for days. This is about the longest that a timer takes. */
const HOOK_TIMEOUT_SECONDS = 24 * 24 * 60 * 60;

type PermissionOptions = Pick<Options, "permissionMode" | "hooks" | "canUseTool" | "extraArgs">;

/**
 * The asking is done in a hook, because only a hook's refusal is final: an allow rule, a permission mode or one of the
 * user's own PermissionRequest hooks can each let a call past `canUseTool`.
 */
export function permissionOptions(context: ConversationContext, tasks: Tasks): PermissionOptions {
  const hostTools = new Set(context.tools.map(({ name }) => name));
  const approved = new Set<string>();

  async function decide(call: ToolCall, taskId: string | undefined): Promise<PermissionDecision> {
    // The SDK hands over a request ahead of the output that it has queued. Let what led up to the call be shown first.
    await setImmediate();
    // Even a call that only reads can run a command, when it loads a skill or a subagent that has one.
    await context.prepared();
    const use = describeTool({ ...call, subagentId: tasks.subagentIdOf(taskId) }, context.cwd);
    if (context.isFreeRead?.(use) || hostTools.has(use.name)) return { allowed: true };
    return context.requestPermission(use);
  }

  const beforeTool: HookCallback = async (hook) => {
    if (hook.hook_event_name !== "PreToolUse" || hook.tool_name === QUESTION_TOOL) return {};
    const decision = await decide(
      { id: hook.tool_use_id, name: hook.tool_name, input: hook.tool_input },
      hook.agent_id,
    );
    if (decision.allowed) approved.add(hook.tool_use_id);
    return {
      hookSpecificOutput: {
        hookEventName: "PreToolUse",
        permissionDecision: decision.allowed ? "allow" : "deny",
        permissionDecisionReason: decision.allowed ? undefined : decision.reason,
      },
    };
  };

  /** Claude asks again where it has an ask rule or a safety check, and asks here alone for its sandbox. */
  const canUseTool: CanUseTool = async (name, input, { toolUseID: id, agentID }) => {
    if (name === QUESTION_TOOL) return answerQuestions(context, input);
    if (approved.delete(id)) return { behavior: "allow" };
    const decision = await decide({ id, name, input }, agentID);
    return decision.allowed ? { behavior: "allow" } : { behavior: "deny", message: decision.reason };
  };

  return {
    permissionMode: "default",
    hooks: { PreToolUse: [{ hooks: [beforeTool], timeout: HOOK_TIMEOUT_SECONDS, onFailure: "block" }] },
    canUseTool,
    // Naming them adds them. Otherwise Claude searches with shell commands, each of which would have to ask.
    // The SDK's option of this name prints a warning, which the hook makes moot.
    extraArgs: { allowedTools: "Glob,Grep" },
  };
}
