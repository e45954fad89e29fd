import type { ActionOf, ChatAction, PendingKind } from "../actions.ts";
import { type ChatState, type ErrorPart, type ResponsePart, Status, type ToolCall, type Turn } from "../state.ts";
import {
  addOnce,
  compact,
  ignoreUnknown,
  keepIfSame,
  patch,
  remove,
  removeOrDrop,
  update,
  upsert,
  withActivity,
  withFlag,
} from "./immutable.ts";
import { isOpenRequest, reduceInputRequests } from "./input-request.ts";
import { awaitsPerson, reduceToolCall, skipIfUnfinished, startToolCall } from "./tool-call.ts";

export function reduceChat(state: ChatState, action: ChatAction): ChatState {
  switch (action.type) {
    case "chat/delta":
      return editParts(state, action.turnId, (parts) => extendText(parts, "markdown", action));
    case "chat/reasoning":
      return editParts(state, action.turnId, (parts) => extendText(parts, "reasoning", action));
    case "chat/responsePart":
      // An error part ends a turn, so only `chat/error` may bring one.
      if (action.part.kind === "error") return state;
      return editParts(state, action.turnId, (parts) => [...parts, action.part]);
    case "chat/usage":
      if (state.activeTurn?.id !== action.turnId) return state;
      return patch(state, { activeTurn: patch(state.activeTurn, { usage: action.usage }) });

    case "chat/turnStarted":
      return startTurn(state, action);
    case "chat/turnComplete":
      return endTurn(state, action, "complete");
    case "chat/turnCancelled":
      return endTurn(state, action, "cancelled");
    case "chat/error":
      return endTurn(state, action, "error");
    case "chat/turnResume":
      return resumeTurn(state, action.turnId);
    case "chat/truncated":
      return truncate(state, action.turnId);
    case "chat/turnsLoaded":
      return prependTurns(state, action);

    case "chat/toolCallStart":
      return editParts(state, action.turnId, (parts) => [
        ...parts,
        { kind: "toolCall", toolCall: startToolCall(action) },
      ]);
    case "chat/toolCallDelta":
    case "chat/toolCallContentChanged":
      return editToolCall(state, action, (call) => reduceToolCall(call, action));
    case "chat/toolCallReady":
    case "chat/toolCallConfirmed":
    case "chat/toolCallComplete":
    case "chat/toolCallResultConfirmed":
    case "chat/toolCallAuthRequired":
    case "chat/toolCallAuthResolved": {
      const next = editToolCall(state, action, (call) => reduceToolCall(call, action));
      return next === state ? state : deriveActivity(next);
    }

    case "chat/inputRequested":
    case "chat/inputAnswerChanged":
    case "chat/inputCompleted": {
      const next = editParts(state, state.activeTurn?.id, (parts) => reduceInputRequests(parts, action));
      if (action.type === "chat/inputRequested" && next.activeTurn) return markUnread(deriveActivity(next));
      return next === state ? state : deriveActivity(next);
    }

    case "chat/pendingMessageSet": {
      const pending = { id: action.id, message: action.message };
      return action.kind === "steering"
        ? patch(state, { steeringMessage: pending })
        : patch(state, { queuedMessages: upsert(state.queuedMessages, pending, "id") });
    }
    case "chat/pendingMessageRemoved":
      return removePending(state, action.kind, action.id);
    case "chat/queuedMessagesReordered":
      return reorderQueue(state, action.order);
    case "chat/draftChanged":
      return patch(state, { draft: action.draft });

    case "chat/isReadChanged":
      return patch(state, { status: withFlag(state.status, Status.isRead, action.isRead) });
    case "chat/isArchivedChanged":
      return patch(state, { status: withFlag(state.status, Status.isArchived, action.isArchived) });
    case "chat/workingDirectorySet":
      return patch(state, { workingDirectories: addOnce(state.workingDirectories, action.directory) });
    case "chat/workingDirectoryRemoved":
      return patch(state, {
        workingDirectories:
          state.workingDirectories && remove(state.workingDirectories, (uri) => uri === action.directory),
      });
    case "chat/activityChanged":
      return patch(state, { activity: action.activity });
    case "chat/movableChanged":
      return patch(state, { movable: action.movable });
    case "chat/changesetsChanged":
      return patch(state, { changesets: action.changesets });
    case "chat/canvasesChanged":
      return patch(state, { canvases: action.canvases });
    case "chat/backgroundWorkSet":
      return patch(state, { backgroundWork: upsert(state.backgroundWork, action.work, "id") });
    case "chat/backgroundWorkRemoved":
      return patch(state, {
        backgroundWork: state.backgroundWork && remove(state.backgroundWork, ({ id }) => id === action.id),
      });

    default:
      return ignoreUnknown(state, action);
  }
}

function editParts(
  state: ChatState,
  turnId: string | undefined,
  edit: (parts: ResponsePart[]) => ResponsePart[],
): ChatState {
  const turn = state.activeTurn;
  if (!turn || turn.id !== turnId) return state;
  const responseParts = edit(turn.responseParts);
  return responseParts === turn.responseParts ? state : { ...state, activeTurn: { ...turn, responseParts } };
}

function extendText(
  parts: ResponsePart[],
  kind: "markdown" | "reasoning",
  { partId, content }: { partId: string; content: string },
): ResponsePart[] {
  return update(
    parts,
    (part) => part.kind === kind && part.id === partId,
    (part) => (part.kind === kind && content ? { ...part, content: part.content + content } : part),
  );
}

function editToolCall(
  state: ChatState,
  { turnId, toolCallId }: { turnId: string; toolCallId: string },
  edit: (call: ToolCall) => ToolCall,
): ChatState {
  return editParts(state, turnId, (parts) =>
    update(
      parts,
      (part) => part.kind === "toolCall" && part.toolCall.toolCallId === toolCallId,
      (part) => mapToolCall(part, edit),
    ),
  );
}

const mapToolCall = (part: ResponsePart, edit: (call: ToolCall) => ToolCall): ResponsePart =>
  part.kind === "toolCall" ? patch(part, { toolCall: edit(part.toolCall) }) : part;

function deriveActivity(state: ChatState): ChatState {
  const parts = state.activeTurn?.responseParts;
  const blocked = parts?.some((part) => (part.kind === "toolCall" ? awaitsPerson(part.toolCall) : isOpenRequest(part)));
  const working = blocked ? Status.inputNeeded : Status.inProgress;
  return patch(state, { status: withActivity(state.status, parts ? working : Status.idle) });
}

const markUnread = (state: ChatState): ChatState =>
  patch(state, { status: withFlag(state.status, Status.isRead, false) });

function startTurn(state: ChatState, action: ActionOf<"chat/turnStarted">): ChatState {
  const { turnId: id, startedAt, message, queuedMessageId } = action;
  const activeTurn = { id, startedAt, message, responseParts: [] };
  const started = markUnread(deriveActivity({ ...state, activeTurn, modifiedAt: startedAt }));
  if (queuedMessageId === undefined) return started;
  return removePending(removePending(started, "steering", queuedMessageId), "queued", queuedMessageId);
}

function endTurn(
  state: ChatState,
  action: { turnId: string; duration: number; part?: ErrorPart },
  outcome: Turn["state"],
): ChatState {
  const active = state.activeTurn;
  if (active?.id !== action.turnId) return state;
  const duration = Math.max(0, action.duration);
  const responseParts = active.responseParts.map((part) => mapToolCall(part, skipIfUnfinished));
  if (action.part) responseParts.push(action.part);
  return patch(state, {
    activeTurn: undefined,
    turns: [...state.turns, { ...active, responseParts, duration, state: outcome }],
    status: withActivity(state.status, outcome === "error" ? Status.error : Status.idle),
    modifiedAt: new Date(Date.parse(active.startedAt) + duration).toISOString(),
  });
}

/** Whether `chat/turnResume` can reopen this turn, provided that it is the last and none is active. */
export function isResumable(turn: Turn): boolean {
  const last = turn.responseParts.at(-1);
  return turn.state === "error" && last?.kind === "error" && last.resumable === true;
}

function resumeTurn(state: ChatState, turnId: string): ChatState {
  const last = state.turns.at(-1);
  if (state.activeTurn || last?.id !== turnId || !isResumable(last)) return state;
  const { id, startedAt = state.modifiedAt, message, responseParts, usage } = last;
  const activeTurn = compact({ id, startedAt, message, responseParts, usage });
  return markUnread(deriveActivity({ ...state, turns: state.turns.slice(0, -1), activeTurn }));
}

function truncate(state: ChatState, turnId: string | undefined): ChatState {
  const kept = state.turns.findIndex(({ id }) => id === turnId) + 1;
  if (turnId !== undefined && kept === 0) return state;
  return deriveActivity(
    patch(state, {
      turns: keepIfSame(state.turns, state.turns.slice(0, kept)),
      activeTurn: undefined,
      turnsNextCursor: kept === 0 ? undefined : state.turnsNextCursor,
    }),
  );
}

function prependTurns(state: ChatState, { turns, turnsNextCursor }: ActionOf<"chat/turnsLoaded">): ChatState {
  const seen = new Set(state.turns.map(({ id }) => id));
  const older = turns.filter(({ id }) => !seen.has(id));
  return patch(state, { turns: keepIfSame(state.turns, [...older, ...state.turns]), turnsNextCursor });
}

function removePending(state: ChatState, kind: PendingKind, messageId: string): ChatState {
  if (kind === "queued") {
    return patch(state, { queuedMessages: removeOrDrop(state.queuedMessages, ({ id }) => id === messageId) });
  }
  return state.steeringMessage?.id === messageId ? patch(state, { steeringMessage: undefined }) : state;
}

function reorderQueue(state: ChatState, order: string[]): ChatState {
  const queue = state.queuedMessages;
  if (!queue) return state;
  const byId = new Map(queue.map((pending) => [pending.id, pending]));
  const reordered = new Set([...order.flatMap((id) => byId.get(id) ?? []), ...queue]);
  return patch(state, { queuedMessages: keepIfSame(queue, [...reordered]) });
}
