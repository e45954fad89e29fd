// The life of one tool call.
import type { ActionOf, ToolCallAction } from "../actions.ts";
import type { Contributor, ToolCall, ToolCallApproval, ToolCallIdentity, ToolCallInvocation } from "../state.ts";
import { compact, patch } from "./immutable.ts";

export function startToolCall(action: ActionOf<"chat/toolCallStart">): ToolCall {
  return compact({ ...identityOf(action), status: "streaming" });
}

/** An action that does not apply to the call's status changes nothing, not even `_meta`. */
export function reduceToolCall(
  call: ToolCall,
  action: Exclude<ToolCallAction, { type: "chat/toolCallStart" }>,
): ToolCall {
  const _meta = action._meta ?? call._meta;
  const base = { ...identityOf(call), ...invocationOf(call), _meta };

  switch (action.type) {
    case "chat/toolCallDelta":
      if (call.status !== "streaming") return call;
      return patch(call, {
        _meta,
        partialInput: action.content === undefined ? call.partialInput : (call.partialInput ?? "") + action.content,
        invocationMessage: action.invocationMessage ?? call.invocationMessage,
      });
    case "chat/toolCallReady":
      return ready(call, base, action);
    case "chat/toolCallConfirmed":
      return confirm(call, base, action);
    case "chat/toolCallContentChanged":
      return call.status === "running" ? patch(call, { _meta, content: action.content }) : call;
    case "chat/toolCallComplete":
      return complete(call, base, action);
    case "chat/toolCallResultConfirmed":
      if (call.status !== "pending-result-confirmation") return call;
      return action.approved
        ? patch(call, { _meta, status: "completed" })
        : compact({ ...base, status: "cancelled", reason: "result-denied", selectedOption: call.selectedOption });
    case "chat/toolCallAuthRequired":
      if (call.status !== "running" || call.contributor?.kind !== "mcp") return call;
      return compact({ ...call, _meta, status: "auth-required", auth: action.auth });
    case "chat/toolCallAuthResolved":
      if (call.status !== "auth-required") return call;
      return compact({ ...base, ...approvalOf(call), status: "running", content: call.content });
  }
}

/** What becomes of a call when its turn ends. */
export function skipIfUnfinished(call: ToolCall): ToolCall {
  if (call.status === "completed" || call.status === "cancelled") return call;
  return compact({ ...identityOf(call), ...invocationOf(call), status: "cancelled", reason: "skipped" });
}

export const awaitsPerson = ({ status }: ToolCall): boolean =>
  status === "pending-confirmation" || status === "pending-result-confirmation" || status === "auth-required";

/** The fields that a call carries from one status to the next. */
type Base = ToolCallIdentity & ToolCallInvocation;

function ready(call: ToolCall, base: Base, action: ActionOf<"chat/toolCallReady">): ToolCall {
  if (call.status !== "streaming" && call.status !== "running" && call.status !== "pending-confirmation") return call;
  const refined = {
    ...base,
    intention: action.intention ?? call.intention,
    contributor: refineContributor(call.contributor, action.contributor),
    invocationMessage: action.invocationMessage,
    toolInput: action.toolInput ?? base.toolInput,
  };
  if (action.confirmed) return compact({ ...refined, status: "running", confirmed: action.confirmed });
  const shown = call.status === "pending-confirmation" ? call : undefined;
  return compact({
    ...refined,
    status: "pending-confirmation",
    confirmationTitle: action.confirmationTitle ?? shown?.confirmationTitle,
    edits: action.edits ?? shown?.edits,
    editable: action.editable ?? shown?.editable,
    options: action.options ?? shown?.options,
    riskAssessment: action.riskAssessment ?? shown?.riskAssessment,
  });
}

/** Which client runs a call, if any, is settled when it starts. */
function refineContributor(current?: Contributor, proposed?: Contributor): Contributor | undefined {
  return !proposed || current?.kind === "client" || proposed.kind === "client" ? current : proposed;
}

function confirm(call: ToolCall, base: Base, action: ActionOf<"chat/toolCallConfirmed">): ToolCall {
  if (call.status !== "pending-confirmation") return call;
  const selectedOption = call.options?.find(({ id }) => id === action.selectedOptionId);
  if (!action.approved) {
    const { reason, reasonMessage, userSuggestion } = action;
    return compact({ ...base, status: "cancelled", reason, reasonMessage, userSuggestion, selectedOption });
  }
  const toolInput = typeof call.toolInput === "string" ? (action.editedToolInput ?? call.toolInput) : call.toolInput;
  return compact({ ...base, status: "running", toolInput, confirmed: action.confirmed, selectedOption });
}

function complete(call: ToolCall, base: Base, action: ActionOf<"chat/toolCallComplete">): ToolCall {
  const { result } = action;
  const status = action.requiresResultConfirmation ? "pending-result-confirmation" : "completed";
  if (call.status === "running") return compact({ ...base, ...approvalOf(call), ...result, status });
  if (call.status === "pending-confirmation") return compact({ ...base, confirmed: "not-needed", ...result, status });
  if (call.status === "auth-required" && !result.success) {
    const content = result.content ?? call.content;
    return compact({ ...base, ...approvalOf(call), ...result, content, status: "completed" });
  }
  return call;
}

function identityOf({ toolCallId, toolName, displayName, intention, contributor, _meta }: ToolCallIdentity) {
  return { toolCallId, toolName, displayName, intention, contributor, _meta };
}

const invocationOf = (call: ToolCall): ToolCallInvocation => ({
  invocationMessage: call.invocationMessage ?? "",
  toolInput: call.status === "streaming" ? undefined : call.toolInput,
});

const approvalOf = ({ confirmed, selectedOption }: ToolCallApproval) => ({ confirmed, selectedOption });
