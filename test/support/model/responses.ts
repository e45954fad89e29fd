// OpenAI's Responses format.
import { randomUUID } from "node:crypto";
import { argumentsOf, imageFromDataUrl, parseArguments, textOf } from "./wire.ts";
import type { Call, Message, OfferedTool, Reply, Wire } from "./wire.ts";

export const responses: Wire = {
  read(body) {
    const items: any[] = typeof body.input === "string" ? [{ role: "user", content: body.input }] : body.input;
    const instructions = items.filter(({ role }) => role === "system" || role === "developer");
    // In code mode Codex sends its tools as an input item.
    const additionalTools = items.filter(({ type }) => type === "additional_tools").flatMap(({ tools }) => tools);
    return {
      system: [body.instructions, ...instructions.map(({ content }) => content)].map(textOf).join("\n"),
      messages: items.filter((item) => !instructions.includes(item)).flatMap(readItem),
      tools: [...(body.tools ?? []), ...additionalTools].flatMap((tool) => readTool(tool)),
      effort: body.reasoning?.effort,
    };
  },

  async *stream(model, reply) {
    const response = envelope(model);
    const output: object[] = [];
    const added = (item: object) => ({ type: "response.output_item.added", output_index: output.length, item });
    const done = (item: object) => ({ type: "response.output_item.done", output_index: output.push(item) - 1, item });

    yield { type: "response.created", response: { ...response, status: "in_progress", output: [] } };
    if (reply.think) {
      const item = { type: "reasoning", id: `rs_${randomUUID()}`, summary: [] };
      const place = { item_id: item.id, output_index: output.length, summary_index: 0 };
      yield added(item);
      yield { type: "response.reasoning_summary_part.added", ...place, part: { type: "summary_text", text: "" } };
      yield { type: "response.reasoning_summary_text.delta", ...place, delta: reply.think };
      yield done({ ...item, summary: [{ type: "summary_text", text: reply.think }] });
    }
    const id = `msg_${randomUUID()}`;
    let text = "";
    for await (const delta of reply.text) {
      if (!text) yield added({ ...messageItem(id, ""), content: [] });
      text += delta;
      yield { type: "response.output_text.delta", item_id: id, output_index: output.length, content_index: 0, delta };
    }
    if (text) yield done(messageItem(id, text));
    for (const item of reply.calls.map(callItem)) {
      yield added(item);
      yield done(item);
    }
    yield { type: "response.completed", response: { ...response, output, usage: usageOf(reply) } };
  },

  whole: (model, reply, text) => ({
    ...envelope(model),
    output: [...(text ? [messageItem(`msg_${randomUUID()}`, text)] : []), ...reply.calls.map(callItem)],
    usage: usageOf(reply),
  }),

  readReply(events) {
    const items: any[] =
      events[0].output ?? events.filter(({ type }) => type === "response.output_item.done").map(({ item }) => item);
    const ofType = (...types: string[]) => items.filter(({ type }) => types.includes(type));
    const { usage } = events.at(-1).response ?? events.at(-1);
    const cached = usage?.input_tokens_details?.cached_tokens ?? 0;
    return {
      think: textOf(ofType("reasoning").flatMap(({ summary }) => summary)),
      text: textOf(ofType("message").flatMap(({ content }) => content)),
      calls: ofType("function_call", "custom_tool_call").map(({ name, namespace, input, arguments: json }) =>
        json === undefined
          ? { name, namespace, freeform: true, input }
          : { name, namespace, input: parseArguments(json) },
      ),
      usage: { input: (usage?.input_tokens ?? 0) - cached, output: usage?.output_tokens ?? 0, cached },
    };
  },
};

function readItem(item: any): Message[] {
  if (item.type === "function_call" || item.type === "custom_tool_call") {
    const input = item.input ?? parseArguments(item.arguments);
    return [{ role: "assistant", text: "", calls: [{ id: item.call_id, name: item.name, input }] }];
  }
  if (item.type === "function_call_output" || item.type === "custom_tool_call_output") {
    return [{ role: "tool", callId: item.call_id, text: textOf(item.output) }];
  }
  if (item.role === "assistant") return [{ role: "assistant", text: textOf(item.content), calls: [] }];
  if (item.role !== "user" && item.type !== "agent_message") return [];
  const parts: any[] = Array.isArray(item.content) ? item.content : [];
  const images = parts.filter(({ type }) => type === "input_image").map((part) => imageFromDataUrl(part.image_url));
  return [{ role: "user", text: textOf(item.content), images }];
}

function readTool(tool: any, namespace?: string): OfferedTool[] {
  if (tool.type === "namespace") return tool.tools.flatMap((member: any) => readTool(member, tool.name));
  const { type, name = type, description, parameters } = tool;
  return [{ name, namespace, freeform: type === "custom", description, schema: parameters }];
}

function envelope(model: string) {
  return { id: `resp_${randomUUID()}`, object: "response", created_at: 0, status: "completed", model };
}

function messageItem(id: string, text: string) {
  const content = [{ type: "output_text", text, annotations: [] }];
  return { type: "message", id, role: "assistant", status: "completed", content };
}

function callItem(call: Call) {
  const common = { call_id: call.id, name: call.name, namespace: call.namespace, status: "completed" };
  return call.freeform
    ? { type: "custom_tool_call", id: `ctc_${call.id}`, ...common, input: argumentsOf(call) }
    : { type: "function_call", id: `fc_${call.id}`, ...common, arguments: argumentsOf(call) };
}

function usageOf({ usage: { input, output, cached = 0 } }: Reply) {
  return {
    input_tokens: input + cached,
    input_tokens_details: { cached_tokens: cached },
    output_tokens: output,
    output_tokens_details: { reasoning_tokens: 0 },
    total_tokens: input + cached + output,
  };
}
