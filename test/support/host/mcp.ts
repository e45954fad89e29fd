// The official MCP client as an outside caller, over either transport.
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { onTestFinished } from "vitest";
import { readAnswer, type ToolAnswer } from "../scripted-agent.ts";
import { builtCli, Command } from "./command.ts";

interface Place {
  cwd: string;
  env: Record<string, string>;
}

export class McpCaller {
  readonly client: Client;
  /** That of `hostler mcp`, if it runs. */
  pid?: number;

  /** A `modern` client speaks the 2026 protocol. */
  private constructor(modern: boolean) {
    const versionNegotiation = modern ? { mode: { pin: "2026-07-28" } } : undefined;
    this.client = new Client({ name: "test-editor", version: "1.0.0" }, { versionNegotiation });
    onTestFinished(() => this.client.close());
  }

  static async stdio(place: Place, args: string[] = [], modern = false): Promise<McpCaller> {
    const caller = new McpCaller(modern);
    const transport = new StdioClientTransport({
      command: process.execPath,
      args: [builtCli(), "mcp", ...args],
      ...place,
    });
    await caller.client.connect(transport);
    caller.pid = transport.pid!;
    return caller;
  }

  static async http(place: Place, args: string[] = [], modern = false): Promise<McpCaller> {
    return McpCaller.at(await httpEntry(place, ["--name", "test-editor", ...args]), modern);
  }

  static async at({ url, headers }: { url: string; headers: Record<string, string> }, modern = false) {
    const caller = new McpCaller(modern);
    await caller.client.connect(new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } }));
    return caller;
  }

  /** Calls a host tool, which may refuse. The news of its inbox is left in `text`. */
  async attempt(name: string, input: object = {}, options?: object): Promise<ToolAnswer> {
    const { content, isError } = await this.client.callTool({ name, arguments: input }, options);
    const { text } = content[0];
    return { ...readAnswer({ ok: !isError, text: text.replace(/\nUnread messages.*$/, "") }), text };
  }

  async call(name: string, input?: object, options?: object): Promise<ToolAnswer> {
    const answer = await this.attempt(name, input, options);
    if (!answer.ok) throw new Error(`${name} failed: ${answer.text}`);
    return answer;
  }

  /** The URI of the session that stands for it. */
  async session(): Promise<string> {
    return (await this.call("get_current_session")).data.session;
  }
}

export async function httpEntry(place: Place, args: string[] = []) {
  const { code, stdout, stderr } = await new Command(["mcp", "--http", ...args], place).finished;
  if (code !== 0) throw new Error(stderr);
  return JSON.parse(stdout);
}
