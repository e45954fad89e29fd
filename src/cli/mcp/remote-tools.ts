import { Client, SdkHttpError, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import packageJson from "../../../package.json" with { type: "json" };
import type { HostToolCall, HostToolDefinition, HostToolResult } from "../../agents/agent.ts";
import { type HostAccess, mcpUrlOf } from "../../config/agent-credential.ts";
import type { CallControls } from "../../host/host.ts";
import { ExitCode, ExitError } from "../exit.ts";

const LOST =
  "The host stopped during this call, which may or may not have taken effect. Look at the sessions before you repeat it.";

/** The host does not take the token. */
export class TokenRefusal extends Error {}

/** The host tools at `/mcp`. Each request has a connection of its own, and closing that ends the call. */
export class RemoteTools {
  readonly #access: HostAccess;

  constructor(access: HostAccess) {
    this.#access = access;
  }

  listTools(): Promise<HostToolDefinition[]> {
    return this.#connected(async (client) => {
      const { tools } = await client.listTools();
      return tools.map(({ name, description = "", inputSchema }) => ({ name, description, inputSchema }));
    });
  }

  callTool({ name, input }: HostToolCall, { signal, onProgress }: Partial<CallControls>): Promise<HostToolResult> {
    return this.#connected(async (client) => {
      const { content, isError } = await client.request(
        { method: "tools/call", params: { name, arguments: input } },
        { resetTimeoutOnProgress: true, onprogress: ({ message }) => message && onProgress?.(message) },
      );
      return { ok: !isError, text: content.map((part) => (part.type === "text" ? part.text : "")).join("") };
    }, signal);
  }

  async #connected<Result>(use: (client: Client) => Promise<Result>, signal?: AbortSignal): Promise<Result> {
    const url = mcpUrlOf(this.#access.url);
    const headers = { authorization: `Bearer ${this.#access.token}` };
    const client = new Client({ name: "hostler-cli", version: packageJson.version });
    try {
      await client.connect(new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } }));
    } catch (error) {
      throw explain(error, `The host at ${url} does not answer.`);
    }
    try {
      return await new Promise<Result>((resolve, reject) => {
        signal?.throwIfAborted();
        signal?.addEventListener("abort", () => reject(signal.reason));
        // By itself, the client would sit out its timeout on a broken stream.
        client.onerror = (error) => reject(explain(error, LOST));
        use(client).then(resolve, reject);
      });
    } finally {
      await client.close();
    }
  }
}

function explain(cause: unknown, withNoAnswer: string): Error {
  if (!(cause instanceof SdkHttpError)) return new ExitError(ExitCode.noHost, withNoAnswer);
  const reason = String(cause.data.text).trim();
  return cause.status === 403 ? new TokenRefusal(reason, { cause }) : new Error(reason, { cause });
}
