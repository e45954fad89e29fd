// Whatever a person or an agent wrote goes into a fence or a code span that it cannot close.
import type { ChatOutline, SessionOutline } from "../../protocol/requests/history.ts";
import type {
  ActiveTurn,
  Attachment,
  InputAnswer,
  InputRequest,
  ResponsePart,
  ToolCall,
  ToolContent,
  Turn,
} from "../../protocol/state.ts";
import { plainText, senderOf } from "../../protocol/turns.ts";
import { harmless, oneLine } from "../harmless.ts";
import { decodeText } from "./contents.ts";
import type { Renderer } from "./renderer.ts";

export const asMarkdown: Renderer = async function* (sessions, turnsOf) {
  const blocks = (texts: string[]) => texts.map((text) => `${text}\n\n`).join("");
  for (const session of sessions) {
    yield blocks(sessionHead(session));
    for (const chat of session.chats) {
      yield blocks(chatHead(chat));
      let number = 0;
      for await (const turn of turnsOf(chat.chat)) yield blocks(turnBlocks(turn, ++number));
    }
  }
};

const sessionHead = ({ title, session, agent, folder, createdAt }: SessionOutline): string[] => [
  `# ${span(title || "Untitled")}`,
  facts({ Session: session, Agent: agent, Folder: folder, Created: createdAt }),
];

const chatHead = ({ chat, title, isDefaultChat, origin, parent }: ChatOutline): string[] => [
  isDefaultChat ? "## Main chat" : `## Chat ${span(title || "Untitled")}`,
  facts({
    Chat: chat,
    "Started by": parent,
    "Branched from": origin?.kind === "fork" || origin?.kind === "sideChat" ? origin.chat : undefined,
  }),
];

function turnBlocks(turn: Turn | ActiveTurn, number: number): string[] {
  const { message, usage, startedAt } = turn;
  const sender = senderOf(message);
  return [
    `### Turn ${number}`,
    facts({
      From: sender?.kind === "chat" ? `${sender.agent} in ${sender.chat}` : sender?.kind,
      Started: startedAt,
      State: "state" in turn ? turn.state : "running",
      Model: usage?.model ?? message.model?.id,
    }),
    ...labelled("Message", message.text),
    ...(message.attachments ?? []).flatMap(attachmentBlocks),
    ...turn.responseParts.flatMap(partBlocks),
  ];
}

function attachmentBlocks(attachment: Attachment): string[] {
  const head = `**Attachment** ${span(attachment.label)}`;
  switch (attachment.type) {
    case "simple":
      return [head, ...fenced(attachment.modelRepresentation)];
    case "embeddedResource":
      return [head, ...embedded(attachment)];
    case "resource":
      return [`${head} at ${span(attachment.uri)}`];
    default:
      return [`${head} at ${span(attachment.resource)}`];
  }
}

function partBlocks(part: ResponsePart): string[] {
  switch (part.kind) {
    case "markdown":
      return labelled("Reply", part.content, "markdown");
    case "reasoning":
      return labelled("Reasoning", part.content);
    case "toolCall":
      return callBlocks(part.toolCall);
    case "systemNotification":
      return labelled("Notice", plainText(part.content));
    case "error":
      return labelled("Error", part.error.message);
    case "inputRequest":
      return labelled("Question", questionText(part.request, part.response));
    case "contentRef":
      return [`**Content** at ${span(part.uri)}`];
  }
}

function callBlocks(call: ToolCall): string[] {
  const outcome =
    call.status === "cancelled" ? call.reason : "success" in call && !call.success ? "failed" : call.status;
  return [
    `**Tool call** ${span(call.toolName)} (${outcome})`,
    ...("toolInput" in call && typeof call.toolInput === "string" ? fenced(call.toolInput) : []),
    ...("content" in call ? (call.content ?? []) : []).flatMap(outputBlocks),
    ...labelled("Error", "error" in call ? call.error?.message : undefined),
  ];
}

function outputBlocks(content: ToolContent): string[] {
  switch (content.type) {
    case "text":
      return labelled("Output", content.text);
    case "embeddedResource":
      return ["**Output**", ...embedded(content)];
    case "resource":
      return [`**Output** at ${span(content.uri)}`];
    case "subagent":
    case "terminal":
      return [`**Output** in ${span(content.title)} at ${span(content.resource)}`];
    case "fileEdit":
      return []; // the call's input has the edit
  }
}

function questionText({ message, questions = [], answers }: InputRequest, response = "unanswered"): string {
  const asked = questions.map((question) => {
    const options = "options" in question ? question.options : [];
    const said = valuesOf(answers?.[question.id]).map((id) => options.find((each) => each.id === id)?.label ?? id);
    return `${question.message}\n→ ${said.join(", ") || response}`;
  });
  return [message, ...asked].filter(Boolean).join("\n");
}

function valuesOf(answer: InputAnswer | undefined): string[] {
  if (answer?.state !== "submitted") return [];
  const { value } = answer;
  return [value.value, ("freeformValues" in value && value.freeformValues) || []].flat().map(String);
}

function embedded({ contentType, data }: { contentType: string; data: string }): string[] {
  return contentType.startsWith("text/")
    ? fenced(decodeText(data))
    : [`${span(contentType)}, in the JSON export only.`];
}

const facts = (values: Record<string, string | undefined>): string =>
  Object.entries(values)
    .flatMap(([name, value]) => (value ? `- ${name}: ${span(value)}` : []))
    .join("\n");

const labelled = (label: string, text: string | undefined, language?: string): string[] =>
  text ? [`**${label}**`, ...fenced(text, language)] : [];

function fenced(original: string | undefined, language = "text"): string[] {
  if (!original) return [];
  // First, since dropping a carriage return can join two runs of backticks.
  const text = harmless(original);
  const fence = backticksAround(text, 3);
  return [`${fence}${language}\n${text.replace(/\n$/, "")}\n${fence}`];
}

function span(original: string): string {
  const text = oneLine(original) || " ";
  const ticks = backticksAround(text, 1);
  return ticks.length > 1 ? `${ticks} ${text} ${ticks}` : `${ticks}${text}${ticks}`;
}

function backticksAround(text: string, least: number): string {
  let length = least;
  for (const [run] of text.matchAll(/`+/g)) length = Math.max(length, run.length + 1);
  return "`".repeat(length);
}
