import type { HostToolCall, HostToolDefinition, HostToolResult } from "../../agents/agent.ts";
import type { Client } from "../../client/index.ts";
import type { CallControls } from "../../host/host.ts";
import type { AdmissionParams } from "../../protocol/requests/outside.ts";
import { type HostOptions, withHost } from "../connection.ts";
import { RemoteTools, TokenRefusal } from "./remote-tools.ts";

const DELETED = "The user has deleted this caller's session. For a new one, they can restart this MCP server.";

/** The one caller that a `hostler mcp` process is. The person's token only finds the host and admits it. */
export class OutsideCaller {
  readonly #options: HostOptions;
  readonly #admission: () => AdmissionParams;
  #token: Promise<string> | undefined;
  #hasCalled = false;

  constructor(options: HostOptions, admission: () => AdmissionParams) {
    this.#options = options;
    this.#admission = admission;
  }

  listTools(): Promise<HostToolDefinition[]> {
    return this.#use((tools) => tools.listTools());
  }

  async callTool(call: HostToolCall, controls: CallControls): Promise<HostToolResult> {
    const result = await this.#use((tools) => tools.callTool(call, controls));
    this.#hasCalled = true;
    return result;
  }

  async #use<Result>(work: (tools: RemoteTools) => Promise<Result>): Promise<Result> {
    try {
      return await work(await this.#reach());
    } catch (error) {
      if (!(error instanceof TokenRefusal)) throw error;
      if (this.#hasCalled) throw new Error(DELETED, { cause: error });
      // The host clears away sessions that were never used, and such a one has no counts to lose.
      this.#token = undefined;
      return work(await this.#reach());
    }
  }

  /** The host may have stopped since the last call, or have come back on another port. */
  #reach(): Promise<RemoteTools> {
    return withHost(this.#options, async (client) => {
      const token = await (this.#token ??= this.#admit(client));
      return new RemoteTools({ url: await hostUrl(client, this.#options), token });
    });
  }

  async #admit(client: Client): Promise<string> {
    try {
      return (await client.request("x-hostler/admitCaller", this.#admission())).token;
    } catch (error) {
      this.#token = undefined;
      throw error;
    }
  }
}

export const hostUrl = async (client: Client, { url }: HostOptions): Promise<string> =>
  url ?? (await client.request("x-hostler/status")).url;
