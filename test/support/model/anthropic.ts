// Anthropic's Messages format.
import { randomUUID } from "node:crypto";
import { textOf, type Call, type Message, type Reply, type Wire } from "./wire.ts";

export const anthropic: Wire = {
  read: (body) => ({
    system: [body.system, ...body.messages.filter(isSystem).map((message: any) => message.content)]
      .map(textOf)
      .join("\n"),
    messages: body.messages.filter((message: any) => !isSystem(message)).flatMap(readMessage),
    tools: (body.tools ?? []).map((tool: any) => ({
      name: tool.name,
      description: tool.description,
      schema: tool.input_schema,
    })),
    effort: body.output_config?.effort,
  }),

  async *stream(model, reply) {
    let index = -1;
    const start = (content_block: object) => ({ type: "content_block_start", index: ++index, content_block });
    const delta = (change: object) => ({ type: "content_block_delta", index, delta: change });
    const stop = () => ({ type: "content_block_stop", index });

    yield { type: "message_start", message: { ...envelope(model), usage: { ...usageOf(reply), output_tokens: 0 } } };
    if (reply.think) {
      yield start({ type: "thinking", thinking: "", signature: "" });
      yield delta({ type: "thinking_delta", thinking: reply.think });
      yield delta({ type: "signature_delta", signature: "dW5zaWduZWQ=" });
      yield stop();
    }
    let hasText = false;
    for await (const text of reply.text) {
      if (!hasText) yield start({ type: "text", text: "" });
      hasText = true;
      yield delta({ type: "text_delta", text });
    }
    if (hasText) yield stop();
    for (const call of reply.calls) {
      yield start({ ...toolUse(call), input: {} });
      yield delta({ type: "input_json_delta", partial_json: JSON.stringify(call.input) });
      yield stop();
    }
    yield { type: "message_delta", delta: { stop_reason: stopReason(reply) }, usage: usageOf(reply) };
    yield { type: "message_stop" };
  },

  whole: (model, reply, text) => ({
    ...envelope(model),
    content: [...(text ? [{ type: "text", text }] : []), ...reply.calls.map(toolUse)],
    stop_reason: stopReason(reply),
    usage: usageOf(reply),
  }),

  readReply(events) {
    const blocks: any[] = events[0].content ?? [];
    for (const { index, content_block, delta } of events) {
      if (content_block) blocks[index] = content_block;
      for (const field of ["text", "thinking", "partial_json"]) {
        if (delta?.[field]) blocks[index][field] = (blocks[index][field] ?? "") + delta[field];
      }
    }
    const usage = Object.assign({}, ...events.map((event) => (event.message ?? event).usage));
    return {
      think: blocks.flatMap((block) => block.thinking ?? []).join("\n"),
      text: textOf(blocks),
      calls: blocks
        .filter(({ type }) => type === "tool_use")
        .map(({ name, input, partial_json }) => ({ name, input: partial_json ? JSON.parse(partial_json) : input })),
      usage: { input: usage.input_tokens, output: usage.output_tokens, cached: usage.cache_read_input_tokens ?? 0 },
    };
  },
};

function isSystem(message: any): boolean {
  return message.role === "system";
}

function readMessage({ role, content }: any): Message[] {
  const blocks: any[] = typeof content === "string" ? [{ type: "text", text: content }] : content;
  const ofType = (type: string) => blocks.filter((block) => block.type === type);
  const text = textOf(ofType("text"));
  if (role === "assistant") {
    return [{ role, text, calls: ofType("tool_use").map(({ id, name, input }) => ({ id, name, input })) }];
  }
  const results = ofType("tool_result").map((block): Message => ({
    role: "tool",
    callId: block.tool_use_id,
    text: textOf(block.content),
    isError: block.is_error ?? false,
  }));
  const images = ofType("image").map(({ source }) => ({ mediaType: source.media_type, base64: source.data }));
  return text || images.length > 0 ? [...results, { role: "user", text, images }] : results;
}

function envelope(model: string) {
  return { id: `msg_${randomUUID()}`, type: "message", role: "assistant", model, content: [], stop_reason: null };
}

function toolUse({ id, name, input }: Call) {
  return { type: "tool_use", id, name, input };
}

function stopReason(reply: Reply) {
  return reply.calls.length > 0 ? "tool_use" : "end_turn";
}

function usageOf({ usage }: Reply) {
  return { input_tokens: usage.input, output_tokens: usage.output, cache_read_input_tokens: usage.cached ?? 0 };
}
