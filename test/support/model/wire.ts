// What the three wire formats have in common.

/** One request to the model, the same on every wire. */
export interface ModelRequest extends RequestContent {
  path: string;
  model: string;
  /** The API key or bearer token. */
  key?: string;
  headers: Record<string, string | string[] | undefined>;
  body: any;
  /** The script that answered it. */
  script?: string;
}

export interface RequestContent {
  system: string;
  messages: Message[];
  tools: OfferedTool[];
  effort?: string;
}

export type Message =
  | { role: "user"; text: string; images: Image[] }
  | { role: "assistant"; text: string; calls: { id: string; name: string; input: unknown }[] }
  | ToolResult;

export interface ToolResult {
  role: "tool";
  callId: string;
  text: string;
  /** Only Anthropic's format has the flag. */
  isError?: boolean;
}

export interface Image {
  mediaType: string;
  base64: string;
}

export interface OfferedTool {
  name: string;
  namespace?: string;
  /** Takes a string in place of JSON arguments. */
  freeform?: boolean;
  description?: string;
  schema?: any;
}

export interface Reply {
  think?: string;
  /** Produces its pieces at the pace at which they are to be sent. */
  text: AsyncIterable<string> | Iterable<string>;
  calls: Call[];
  usage: Usage;
}

export interface WholeReply {
  think: string;
  text: string;
  calls: Omit<Call, "id">[];
  usage: Usage;
}

export interface Call extends Pick<OfferedTool, "name" | "namespace" | "freeform"> {
  id: string;
  input: unknown;
}

/** `input` leaves out the tokens read from a cache. */
export interface Usage {
  input: number;
  output: number;
  cached?: number;
}

export interface Wire {
  read(body: any): RequestContent;
  /** The server-sent events of a reply. */
  stream(model: string, reply: Reply): AsyncIterable<object | string>;
  /** The body of a reply to a request that did not ask for a stream. */
  whole(model: string, reply: Reply, text: string): object;
  /** Puts a reply together from its events, or from its whole body as the only event. */
  readReply(events: any[]): WholeReply;
}

export function textOf(content: any): string {
  if (typeof content === "string") return content;
  return (content ?? []).flatMap((block: any) => block.text ?? []).join("\n");
}

export function imageFromDataUrl(url: string): Image {
  const [, mediaType = "", base64 = ""] = /^data:([^;]+);base64,(.*)$/s.exec(url) ?? [];
  return { mediaType, base64 };
}

export function argumentsOf(call: Call): string {
  return call.freeform ? String(call.input) : JSON.stringify(call.input);
}

export function parseArguments(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}
