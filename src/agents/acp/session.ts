// Starts or reopens a chat's session, with the host tools as its one MCP server.
import { RequestError, type McpServer, type SessionConfigOption } from "@agentclientprotocol/sdk";
import { AgentError, type ConversationContext } from "../agent.ts";
import type { AgentLink } from "./agent-link.ts";
import { HOST_SERVER } from "./tool-use.ts";

export interface Session {
  sessionId: string;
  configOptions?: SessionConfigOption[] | null;
}

export async function openSession(link: AgentLink, context: ConversationContext): Promise<Session> {
  const { start, cwd } = context;
  const place = { cwd, mcpServers: link.capabilities.mcpCapabilities?.http ? [hostServer(context)] : [] };
  if (start.kind === "new") return link.agent.request("session/new", place);

  const method = link.capabilities.sessionCapabilities?.resume
    ? "session/resume"
    : link.capabilities.loadSession && "session/load";
  if (start.kind === "fork" || !method) throw new AgentError("forgotten", "The agent cannot reopen a conversation.");
  try {
    const { configOptions } = await link.agent.request(method, { ...place, sessionId: start.handle });
    return { sessionId: start.handle, configOptions };
  } catch (error) {
    const failure = await link.explain(error);
    // Agents share no error for a missing session, so any plain refusal counts as one.
    if (!(error instanceof RequestError) || failure.kind !== "failed") throw failure;
    throw new AgentError("forgotten", `The agent could not reopen the conversation: ${failure.message}`);
  }
}

function hostServer({ credential }: ConversationContext): McpServer {
  const headers = [{ name: "Authorization", value: `Bearer ${credential.token}` }];
  return { type: "http", name: HOST_SERVER, url: credential.mcpUrl, headers };
}
