import { randomUUID } from "node:crypto";
import type { PersonAnswers } from "../agents/agent.ts";
import type { ActionOf, ActionOrigin } from "../protocol/actions.ts";
import { invalid } from "../protocol/errors.ts";
import type { ChatId } from "../protocol/identity.ts";
import type { AnswerValue, InputAnswer, InputQuestion, InputRequest } from "../protocol/state.ts";
import type { Chat } from "../store/records.ts";
import { deferred } from "./deferred.ts";
import type { Host } from "./host.ts";

/** The questions that agents have put to a person. They last only as long as their turns. */
export class Questions {
  readonly #host: Host;
  readonly #open = new Map<string, { chat: ChatId; settle(answers: PersonAnswers | undefined): void }>();

  constructor(host: Host) {
    this.#host = host;
  }

  ask(chat: ChatId, questions: InputQuestion[]): Promise<PersonAnswers | undefined> {
    const { ledger, scheduler } = this.#host;
    const answers = deferred<PersonAnswers | undefined>();
    const id = randomUUID();
    ledger.transact(() => {
      scheduler.wakeTurn(chat);
      ledger.applyToChat(chat, { type: "chat/inputRequested", request: { id, questions } });
      ledger.afterCommit(() => this.#open.set(id, { chat, settle: answers.resolve }));
    });
    return answers.promise;
  }

  draft(chat: Chat, action: ActionOf<"chat/inputAnswerChanged">, origin: ActionOrigin): void {
    checkAnswer(openRequest(chat, action.requestId), action.questionId, action.answer);
    this.#host.ledger.applyToChat(chat.id, action, origin);
  }

  complete(chat: Chat, action: ActionOf<"chat/inputCompleted">, origin: ActionOrigin): void {
    const request = openRequest(chat, action.requestId);
    for (const [id, answer] of Object.entries(action.answers ?? {})) checkAnswer(request, id, answer);
    const answers =
      action.response === "accept" ? submitted(request, { ...request.answers, ...action.answers }) : undefined;
    this.#host.ledger.applyToChat(chat.id, action, origin);
    this.#host.scheduler.wakeTurn(chat.id);
    this.#host.ledger.afterCommit(() => {
      this.#open.get(request.id)?.settle(answers);
      this.#open.delete(request.id);
    });
  }

  withdraw(chat: ChatId): void {
    for (const [id, question] of this.#open) {
      if (question.chat !== chat) continue;
      this.#open.delete(id);
      question.settle(undefined);
    }
  }
}

function openRequest({ state }: Chat, id: string): InputRequest {
  for (const part of state.activeTurn?.responseParts ?? []) {
    if (part.kind === "inputRequest" && part.request.id === id && !part.response) return part.request;
  }
  throw invalid(`No question ${id} awaits an answer.`);
}

function checkAnswer(request: InputRequest, questionId: string, answer: InputAnswer | undefined): void {
  const question = request.questions?.find(({ id }) => id === questionId);
  if (!question) throw invalid(`The request has no question ${questionId}.`);
  if (answer?.state === "submitted") wordsOf(question, answer.value);
}

function submitted(request: InputRequest, answers: Record<string, InputAnswer>): PersonAnswers {
  const entries = (request.questions ?? []).flatMap((question) => {
    const answer = answers[question.id];
    if (answer?.state === "submitted") return [[question.id, wordsOf(question, answer.value)] as const];
    if (question.required) throw invalid(`"${question.message}" needs an answer.`);
    return [];
  });
  return Object.fromEntries(entries);
}

/** The answer as the agent will read it: the labels of the options picked, then anything typed. */
function wordsOf(question: InputQuestion, answer: AnswerValue): string[] {
  if (answer.kind !== "selected" && answer.kind !== "selected-many") return [String(answer.value)];
  const options = "options" in question ? question.options : [];
  const labels = [answer.value]
    .flat()
    .filter(Boolean)
    .map((id) => {
      const option = options.find((each) => each.id === id);
      if (!option) throw invalid(`"${question.message}" has no option ${id}.`);
      return option.label;
    });
  return [...labels, ...(answer.freeformValues ?? [])];
}
