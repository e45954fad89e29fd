// The host tools, served to Claude from inside this process.
import type { McpSdkServerConfigWithInstance } from "@anthropic-ai/claude-agent-sdk";
import { fieldsOf } from "../../protocol/json.ts";
import type { ConversationContext, HostToolDefinition } from "../agent.ts";
import type { Sdk } from "./runtime.ts";

export function hostToolServer(sdk: Sdk, context: ConversationContext): McpSdkServerConfigWithInstance {
  const config = sdk.createSdkMcpServer({ name: "hostler" });
  const { server } = config.instance;
  server.registerCapabilities({ tools: {} });
  // Not the SDK's `tool()`, which takes no JSON Schema and validates the input in words of its own.
  server.fallbackRequestHandler = async ({ method, params }) => {
    if (method === "tools/list") return { tools: context.tools.map(listing) };
    if (method !== "tools/call") throw new Error(`Hostler does not serve ${method}.`);
    const id = fieldsOf(params?._meta)["claudecode/toolUseId"];
    const { ok, text } = await context.callTool({
      id: typeof id === "string" ? id : undefined,
      name: String(params?.name),
      input: params?.arguments ?? {},
    });
    return { content: [{ type: "text", text }], isError: !ok };
  };
  return config;
}

function listing(tool: HostToolDefinition) {
  return {
    ...tool,
    // Without this hint Claude makes its calls one at a time, and so would wait for one child after another.
    annotations: { readOnlyHint: true },
    // Otherwise the model has to search for the tool first.
    _meta: { "anthropic/alwaysLoad": true },
  };
}
