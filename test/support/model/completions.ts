// OpenAI's Chat Completions format.
import { randomUUID } from "node:crypto";
import { argumentsOf, imageFromDataUrl, parseArguments, textOf } from "./wire.ts";
import type { Call, Message, Reply, Wire } from "./wire.ts";

export const completions: Wire = {
  read: (body) => ({
    system: body.messages
      .filter(({ role }: any) => role === "system" || role === "developer")
      .map(({ content }: any) => textOf(content))
      .join("\n"),
    messages: body.messages.flatMap(readMessage),
    tools: (body.tools ?? []).map((tool: any) => {
      const { name, description, parameters } = tool.function ?? tool.custom;
      return { name, freeform: tool.type === "custom", description, schema: parameters };
    }),
    effort: body.reasoning_effort,
  }),

  async *stream(model, reply) {
    const common = envelope(model, "chat.completion.chunk");
    const chunk = (delta: object, finish_reason: string | null = null) => ({
      ...common,
      choices: [{ index: 0, delta, finish_reason }],
    });

    yield chunk({ role: "assistant", content: "" });
    if (reply.think) yield chunk({ reasoning_content: reply.think });
    for await (const content of reply.text) yield chunk({ content });
    for (const [index, call] of reply.calls.entries()) yield chunk({ tool_calls: [{ index, ...toolCall(call) }] });
    yield { ...chunk({}, finishReason(reply)), usage: usageOf(reply) };
    yield "[DONE]";
  },

  whole(model, reply, text) {
    const calls = reply.calls.length > 0 ? reply.calls.map(toolCall) : undefined;
    const message = { role: "assistant", content: text, tool_calls: calls };
    return {
      ...envelope(model, "chat.completion"),
      choices: [{ index: 0, message, finish_reason: finishReason(reply) }],
      usage: usageOf(reply),
    };
  },

  readReply(events) {
    const pieces = events.flatMap(({ choices }) => choices?.[0]?.delta ?? choices?.[0]?.message ?? []);
    const calls: { name: string; freeform?: true; text: string }[] = [];
    for (const { index = calls.length, function: call, custom } of pieces.flatMap((piece) => piece.tool_calls ?? [])) {
      calls[index] ??= custom ? { name: custom.name, freeform: true, text: "" } : { name: call.name, text: "" };
      calls[index].text += custom?.input ?? call?.arguments ?? "";
    }
    const usage = events.findLast((event) => event.usage)?.usage;
    const cached = usage?.prompt_tokens_details?.cached_tokens ?? 0;
    return {
      think: pieces.map((piece) => piece.reasoning_content).join(""),
      text: pieces.map((piece) => piece.content).join(""),
      calls: calls.map(({ text, ...call }) => ({ ...call, input: call.freeform ? text : parseArguments(text) })),
      usage: { input: (usage?.prompt_tokens ?? 0) - cached, output: usage?.completion_tokens ?? 0, cached },
    };
  },
};

function readMessage({ role, content, tool_calls, tool_call_id }: any): Message[] {
  const text = textOf(content);
  if (role === "tool") return [{ role, callId: tool_call_id, text }];
  if (role === "assistant") return [{ role, text, calls: (tool_calls ?? []).map(readCall) }];
  if (role !== "user") return [];
  const parts: any[] = Array.isArray(content) ? content : [];
  const images = parts.filter(({ type }) => type === "image_url").map((part) => imageFromDataUrl(part.image_url.url));
  return [{ role, text, images }];
}

function readCall({ id, function: call, custom }: any) {
  return custom ? { id, ...custom } : { id, name: call.name, input: parseArguments(call.arguments) };
}

function envelope(model: string, object: string) {
  return { id: `chatcmpl-${randomUUID()}`, object, created: 0, model };
}

function toolCall(call: Call) {
  const { id, name } = call;
  return call.freeform
    ? { id, type: "custom", custom: { name, input: argumentsOf(call) } }
    : { id, type: "function", function: { name, arguments: argumentsOf(call) } };
}

function finishReason(reply: Reply) {
  return reply.calls.length > 0 ? "tool_calls" : "stop";
}

function usageOf({ usage: { input, output, cached = 0 } }: Reply) {
  return {
    prompt_tokens: input + cached,
    prompt_tokens_details: { cached_tokens: cached },
    completion_tokens: output,
    total_tokens: input + cached + output,
  };
}
