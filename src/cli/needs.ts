// What agents wait for from a person: finding it and describing it.
import { oneLine } from "../client/harmless.ts";
import {
  type Client,
  type Confirmation,
  type InputQuestion,
  isConfirmation,
  isQuestion,
  machineOf,
  type Need,
  plainText,
  type Question,
  type SessionState,
  type ToolCall,
} from "../client/index.ts";
import { shortId } from "../protocol/identity.ts";
import type { HostOptions } from "./connection.ts";
import { usageError } from "./exit.ts";
import { commandLine } from "./format.ts";

/** A session stands for all its chats. */
export async function needsOf(client: Client, target: string): Promise<Need[]> {
  const { session, chat, isDefaultChat } = await client.request("x-hostler/resolveTarget", { target });
  const { inputNeeded = [] } = await presentState(client, session);
  return inputNeeded.filter((need) => isDefaultChat || need.chat === chat);
}

/** Throws for a session whose machine is away, of which the host has only an old state. */
export async function presentState(client: Client, session: string): Promise<SessionState> {
  const subscription = await client.subscribe("session", session);
  subscription.close();
  const { name, isReachable = true } = machineOf(subscription.state) ?? {};
  if (!isReachable) throw new Error(`The machine ${name} is unreachable. Try again when it is back.`);
  return subscription.state;
}

export interface ConfirmationOptions extends HostOptions {
  call?: string;
  all?: boolean;
  json?: boolean;
}

/** A call that has been settled, for `--json`. */
export const callFacts = ({ chat, toolCall }: Confirmation) => ({
  chat,
  call: toolCall.toolCallId,
  summary: summaryOf(toolCall),
});

/** Never guesses between calls, since the person may have seen only one of them. */
export async function chooseConfirmations(client: Client, target: string, options: ConfirmationOptions) {
  const waiting = (await needsOf(client, target))
    .filter(isConfirmation)
    .filter(({ toolCall }) => options.call === undefined || toolCall.toolCallId === options.call);
  if (waiting.length === 0) {
    const which = options.call === undefined ? "No tool call" : "No such tool call";
    throw new Error(`${which} waits in ${target}. \`${commandLine(options, "wait", target)}\` shows what does.`);
  }
  if (waiting.length > 1 && !options.all) {
    const calls = waiting.map(({ toolCall }) => `--call ${toolCall.toolCallId} (${summaryOf(toolCall)})`);
    throw usageError(`${waiting.length} tool calls wait. Give --all, or one of: ${calls.join(", ")}.`);
  }
  return waiting;
}

/** One line for a call. Once it has asked, its invocation message holds all the details, which are too long for that. */
export function summaryOf(call: ToolCall): string {
  const title =
    "pastTenseMessage" in call ? call.pastTenseMessage : "confirmationTitle" in call && call.confirmationTitle;
  const text = plainText(title || call.invocationMessage || "").trim();
  return oneLine(text && (title || !text.includes("\n")) ? text : call.displayName);
}

/** All that the person is asked to allow beyond its summary, never shortened. */
export async function describeConfirmation(client: Client, { toolCall }: Confirmation): Promise<string> {
  const { toolInput = "", invocationMessage } = toolCall;
  const message = plainText(invocationMessage);
  const input =
    typeof toolInput === "string"
      ? toolInput
      : (await client.request("resourceRead", { uri: toolInput.uri, encoding: "utf-8" })).data;
  const lines = [...(message === summaryOf(toolCall) ? [] : [message]), ...inputLines(input, message)];
  return lines.length > 0 ? indent(lines.join("\n")) : "";
}

/** The fields of the input that the message does not show already. */
function inputLines(toolInput: string, message: string): string[] {
  const isNew = (text: string) => !message.includes(text);
  const fields = parseObject(toolInput);
  if (!fields) return [toolInput].filter(isNew);
  return Object.entries(fields).flatMap(([key, value]) => {
    if (typeof value !== "string") return `${key}: ${JSON.stringify(value)}`;
    if (!isNew(value)) return [];
    return value.includes("\n") ? `${key}:\n${indent(value)}` : `${key}: ${value}`;
  });
}

function parseObject(text: string): object | undefined {
  try {
    return text.trimStart().startsWith("{") ? (JSON.parse(text) as object) : undefined;
  } catch {
    return undefined; // a command line, or other plain text
  }
}

export function describeQuestion(question: InputQuestion): string {
  const options = "options" in question ? question.options : [];
  const lines = options.map(
    ({ label, description }, index) => `  ${index + 1}. ${oneLine(description ? `${label}: ${description}` : label)}`,
  );
  return indent([question.message, ...lines].join("\n"));
}

/** The commands that settle it from another shell. */
export function replyCommands(need: Confirmation | Question, options: HostOptions): string[] {
  const chat = shortId(need.chat);
  if (isQuestion(need)) {
    const blanks = (need.request.questions ?? []).map(() => "ANSWER");
    return [commandLine(options, "answer", chat, ...blanks), commandLine(options, "answer", chat, "--decline")];
  }
  return ["approve", "deny"].map((verb) => commandLine(options, verb, chat, "--call", need.toolCall.toolCallId));
}

export const indent = (text: string): string => text.trimEnd().replace(/^/gm, "  ");
