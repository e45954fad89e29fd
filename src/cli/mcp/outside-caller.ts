import type { HostToolCall, HostToolDefinition, HostToolResult } from "../../agents/agent.ts";
import type { Client } from "../../client/index.ts";
import { dataFolder } from "../../config/folders.ts";
import type { AdmissionParams } from "../../protocol/requests/outside.ts";
import type { CallRequest, ToolSource } from "../../server/tool-server.ts";
import { type HostOptions, withHost } from "../connection.ts";
import { CallerFile } from "./caller-file.ts";
import { RemoteTools, TokenRefusal } from "./remote-tools.ts";

const DELETED = "The user has deleted this caller's session. For a new one, they can restart this MCP server.";

/** The one caller that a `hostler mcp` process is. The person's token only finds the host and admits it. */
export class OutsideCaller implements ToolSource {
  readonly #options: HostOptions;
  readonly #admission: (clientName?: string) => AdmissionParams;
  #token: Promise<string> | undefined;
  #file: CallerFile | undefined;
  #hasCalled = false;

  constructor(options: HostOptions, admission: (clientName?: string) => AdmissionParams) {
    this.#options = options;
    this.#admission = admission;
  }

  listTools(clientName: string | undefined): Promise<HostToolDefinition[]> {
    return this.#use(clientName, (tools) => tools.listTools());
  }

  async callTool(call: HostToolCall, request: CallRequest): Promise<HostToolResult> {
    const result = await this.#use(request.clientName, (tools) => {
      this.#file?.touch();
      return tools.callTool(call, request);
    });
    this.#file?.touch();
    this.#hasCalled = true;
    return result;
  }

  async #use<Result>(clientName: string | undefined, work: (tools: RemoteTools) => Promise<Result>): Promise<Result> {
    const { tools, token } = await this.#reach(clientName);
    try {
      return await work(tools);
    } catch (error) {
      if (!(error instanceof TokenRefusal)) throw error;
      // Otherwise a call beside this one has replaced it already.
      if (token === this.#token) {
        if (this.#hasCalled) throw new Error(DELETED, { cause: error });
        // It was an earlier process's and has been deleted, or was never used and has been cleared away.
        this.#token = undefined;
      }
      return work((await this.#reach(clientName)).tools);
    }
  }

  /** The host may have stopped since the last call, or have come back on another port. */
  #reach(clientName: string | undefined): Promise<{ tools: RemoteTools; token: Promise<string> }> {
    return withHost(this.#options, async (client) => {
      const token = (this.#token ??= this.#takeOverOrAdmit(client, this.#admission(clientName)).catch(
        (error: unknown) => {
          this.#token = undefined;
          throw error;
        },
      ));
      return { tools: new RemoteTools({ token: await token, url: await hostUrl(client, this.#options) }), token };
    });
  }

  async #takeOverOrAdmit(client: Client, admission: AdmissionParams): Promise<string> {
    const { data, url } = this.#options;
    if (!this.#file) {
      this.#file = new CallerFile(dataFolder(data, process.env), { url, admission });
      const token = this.#file.takeOver();
      if (token) return token;
    }
    const { token } = await client.request("x-hostler/admitCaller", admission);
    this.#file.save(token);
    return token;
  }
}

export const hostUrl = async (client: Client, { url }: HostOptions): Promise<string> =>
  url ?? (await client.request("x-hostler/status")).url;
