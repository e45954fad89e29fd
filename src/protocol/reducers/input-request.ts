// An agent's questions, which live among the active turn's parts.
import type { ChatAction } from "../actions.ts";
import type { InputAnswer, ResponsePart } from "../state.ts";
import { compact, patch, replaceAt } from "./immutable.ts";

type InputAction = Extract<ChatAction, { type: `chat/input${string}` }>;
type Answers = Record<string, InputAnswer>;

export const isOpenRequest = (part: ResponsePart): boolean => part.kind === "inputRequest" && !part.response;

export function reduceInputRequests(parts: ResponsePart[], action: InputAction): ResponsePart[] {
  const id = action.type === "chat/inputRequested" ? action.request.id : action.requestId;
  const index = parts.findLastIndex((part) => part.kind === "inputRequest" && !part.response && part.request.id === id);
  const open = parts[index];
  if (open?.kind !== "inputRequest") {
    return action.type === "chat/inputRequested"
      ? [...parts, { kind: "inputRequest", request: action.request }]
      : parts;
  }

  const drafts = open.request.answers;
  const withAnswers = (answers: Partial<Answers>) => patch(open.request, { answers: mergeAnswers(drafts, answers) });
  switch (action.type) {
    case "chat/inputRequested": {
      const request = patch(action.request, { answers: action.request.answers ?? drafts });
      return replaceAt(parts, index, patch(open, { request }));
    }
    case "chat/inputAnswerChanged":
      return replaceAt(parts, index, patch(open, { request: withAnswers({ [action.questionId]: action.answer }) }));
    case "chat/inputCompleted":
      return parts.with(index, { ...open, request: withAnswers(action.answers ?? {}), response: action.response });
  }
}

function mergeAnswers(drafts: Answers | undefined, changes: Partial<Answers>): Answers | undefined {
  if (Object.entries(changes).every(([questionId, answer]) => drafts?.[questionId] === answer)) return drafts;
  // Spread, unlike assignment, is safe whatever a question is called.
  const merged = compact({ ...drafts, ...changes }) as Answers;
  return Object.keys(merged).length > 0 ? merged : undefined;
}
