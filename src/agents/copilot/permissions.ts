import { randomUUID } from "node:crypto";
import type { PermissionRequest, PermissionRequestResult, SessionConfigBase } from "@github/copilot-sdk";
import type { ConversationContext, PermissionDecision } from "../agent.ts";
import type { ToolUse } from "../events.ts";
import type { EventTranslator } from "./events.ts";
import { toolUse } from "./tool-use.ts";

/**
 * Puts to the host every call that is not a free read. By itself the runtime skips commands that it deems safe and
 * all that the user's rules allow, but a hook's "ask" outranks those.
 */
export function permissionHandlers(
  context: ConversationContext,
  events: EventTranslator,
): Pick<SessionConfigBase, "permissionMode" | "hooks" | "onPermissionRequest"> {
  // One call can raise several requests. Its id is no key for the answer, since a model may use it again.
  const decisions = new WeakMap<ToolUse, Promise<PermissionDecision>>();

  function decide(request: PermissionRequest): Promise<PermissionDecision> {
    const call = events.runningCall(request.toolCallId);
    const earlier = call && decisions.get(call);
    if (earlier) return earlier;
    const decision = context.requestPermission({ ...requestedUse(request, call), subagentId: call?.subagentId });
    if (call) decisions.set(call, decision);
    return decision;
  }

  return {
    permissionMode: "manual",
    hooks: {
      onPreToolUse({ toolName, toolArgs }) {
        const isFree = events.isShownByHost(toolName) || context.isFreeRead?.(toolUse("", toolName, toolArgs));
        return isFree ? undefined : { permissionDecision: "ask", permissionDecisionReason: "it needs permission" };
      },
    },
    async onPermissionRequest(request): Promise<PermissionRequestResult> {
      // The hook has already seen what is to be read.
      const isFree = request.kind === "read" || (request.kind === "hook" && events.isShownByHost(request.toolName));
      if (isFree) return { kind: "approve-once" };
      const decision = await decide(request);
      return decision.allowed ? { kind: "approve-once" } : { kind: "reject", feedback: decision.reason };
    },
  };
}

function requestedUse(request: PermissionRequest, call: ToolUse | undefined): ToolUse {
  const id = request.toolCallId ?? randomUUID();
  // These are the arguments as the user's hooks have left them.
  if (request.kind === "hook") return toolUse(id, request.toolName, request.toolArgs);
  // The runtime asks of its own accord, so this is more than the reading that it seemed to be.
  return { ...(call ?? toolUse(id, request.kind, request)), effect: { kind: "other" } };
}
