// Putting a confirmation or a question to the person who follows a task.
import { oneLine } from "../client/harmless.ts";
import {
  allowance,
  answer,
  approve,
  Choice,
  type Client,
  type Confirmation,
  deny,
  type InputAnswer,
  type InputQuestion,
  isQuestion,
  type Question,
} from "../client/index.ts";
import { messageOf } from "../protocol/errors.ts";
import { parseAnswer } from "./answers.ts";
import type { HostOptions } from "./connection.ts";
import { ask, isYes } from "./input.ts";
import { describeConfirmation, describeQuestion, indent, replyCommands, summaryOf } from "./needs.ts";
import { note } from "./output.ts";

export interface Interview {
  client: Client;
  options: HostOptions;
  /** Aborts once the need is settled, by anyone. */
  signal: AbortSignal;
}

const WIDER_CHOICES = [
  { key: "s", id: Choice.allowSession, label: "yes for this session" },
  { key: "t", id: Choice.allowTask, label: "allow delegation for this task" },
];

/** Asks at the terminal. Without one it says how to reply from elsewhere, and returns at once. */
export async function interview(need: Confirmation | Question, asker: string, context: Interview): Promise<void> {
  const isSettled = isQuestion(need) ? await askQuestions(need, asker, context) : await confirm(need, asker, context);
  if (isSettled || context.signal.aborted) return;
  note(`Waiting for you. From another shell, run one of:\n${indent(replyCommands(need, context.options).join("\n"))}`);
}

async function confirm(need: Confirmation, asker: string, { client, signal }: Interview): Promise<boolean> {
  const details = await describeConfirmation(client, need);
  note(oneLine(`${asker} asks: ${summaryOf(need.toolCall)}`), "yellow");
  if (details) note(details);

  const wider = WIDER_CHOICES.filter(({ id }) => allowance(need, id));
  const menu = ["y = yes", ...wider.map(({ key, label }) => `${key} = ${label}`), "n = no"].join(", ");
  for (;;) {
    // There is no default, so a stray Enter decides nothing.
    const typed = (await ask(`Allow? (${menu})`, signal))?.toLowerCase();
    if (typed === undefined) return false;
    const choice = isYes(typed) ? Choice.allowOnce : wider.find(({ key }) => key === typed)?.id;
    if (choice) await approve(client, need, choice);
    else if (/^no?$/.test(typed)) await deny(client, need);
    else continue;
    return true;
  }
}

async function askQuestions(need: Question, asker: string, { client, signal }: Interview): Promise<boolean> {
  const { message, url, questions = [] } = need.request;
  note(oneLine(`${asker} asks:`), "yellow");
  for (const text of [message, url]) if (text && text !== questions[0]?.message) note(indent(text));

  const answers: [string, InputAnswer][] = [];
  for (const [index, question] of questions.entries()) {
    if (signal.aborted) return false;
    note(describeQuestion(question));
    // Once one goes unanswered, the rest are only shown, for an answer from elsewhere.
    const reply = answers.length === index && (await askOne(question, signal));
    if (reply) answers.push([question.id, reply]);
  }
  if (answers.length < questions.length) return false;

  const typed = questions.length > 0 ? "y" : await ask("Go on? (y = yes, n = no)", signal);
  if (typed === undefined) return false;
  await answer(client, need, isYes(typed) ? Object.fromEntries(answers) : undefined);
  return true;
}

async function askOne(question: InputQuestion, signal: AbortSignal) {
  for (;;) {
    const typed = await ask(`Answer${hintFor(question)}:`, signal);
    if (typed === undefined) return undefined;
    try {
      return parseAnswer(question, typed);
    } catch (error) {
      note(oneLine(messageOf(error)), "red");
    }
  }
}

function hintFor(question: InputQuestion): string {
  if (question.kind === "boolean") return " (yes or no)";
  if (!("options" in question)) return "";
  const pick = question.kind === "multi-select" ? "numbers, with commas between" : "a number";
  return ` (${pick}${question.allowFreeformInput ? ", or your own words" : ""})`;
}
