// The readable form in which model traffic is kept, free of keys and of all that belongs to one machine or one run.
import type { Message, ModelRequest, WholeReply } from "../model/wire.ts";

export interface Fixture {
  /** "scripted", or the host name of the endpoint. */
  source: string;
  exchanges: Exchange[];
}

export interface Exchange {
  request: RecordedRequest;
  reply: WholeReply;
}

/** All of it must be equal for a request to count as recorded. */
export interface RecordedRequest {
  api: string;
  model: string;
  messages: object[];
}

/** Local paths, by the name that stands for each in a fixture. */
export type Places = Record<string, string>;

// Runtimes put the date, the machine and their own advice into these tags, inside the messages of a person.
const runtimeContext = /<(system[-_]reminder|reminder|environment_context|current_datetime)>.*?<\/\1>/gs;

const replacements: [RegExp, string][] = [
  [runtimeContext, ""],
  [/ ?script[0-9a-f]{12}/g, ""],
  [/\b(sk-|gh[pousr]_|github_pat_)[\w-]{16,}/g, "<key>"],
  [/[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}/g, "<id>"],
  [/\d{4}-\d\d-\d\dT[\d:.]+(Z|[+-]\d\d:\d\d)/g, "<time>"],
  // Codex heads a command's output with these.
  [/^(Chunk ID|Wall time): .*\n/gm, ""],
];

export function recordedRequest(request: ModelRequest, places: Places, keys: string[] = []): RecordedRequest {
  const messages = scrub(request.messages, places, keys).flatMap(recordedMessage);
  return { api: request.path.split("/").at(-1)!, model: request.model, messages };
}

export function scrub<Value>(value: Value, places: Places, keys: string[]): Value {
  // The longest goes first, since one place may lie inside another.
  const literals = [...keys.map((key) => ["key", key] as const), ...Object.entries(places)].sort(
    ([, one], [, other]) => other.length - one.length,
  );
  return mapStrings(value, (text) => {
    for (const [name, literal] of literals) text = text.replaceAll(literal, `<${name}>`);
    for (const [pattern, replacement] of replacements) text = text.replace(pattern, replacement);
    return text;
  });
}

export function restorePlaces<Value>(value: Value, places: Places): Value {
  return mapStrings(value, (text) =>
    Object.entries(places).reduce((restored, [name, path]) => restored.replaceAll(`<${name}>`, path), text),
  );
}

function recordedMessage(message: Message): object[] {
  const text = message.text.trim();
  switch (message.role) {
    case "user":
      return [...(text ? [{ user: text }] : []), ...message.images.map(({ mediaType }) => ({ image: mediaType }))];
    case "assistant":
      return [
        ...(text ? [{ assistant: text }] : []),
        ...message.calls.map(({ name, input }) => ({ call: name, input })),
      ];
    case "tool":
      return [message.isError ? { error: text } : { result: text }];
  }
}

function mapStrings<Value>(value: Value, change: (text: string) => string): Value {
  return JSON.parse(JSON.stringify(value), (_, member) => (typeof member === "string" ? change(member) : member));
}
