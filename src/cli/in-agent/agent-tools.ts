import { oneLine } from "../../client/harmless.ts";
import type { HostAccess } from "../../config/agent-credential.ts";
import { LIMIT_REACHED } from "../../protocol/extensions.ts";
import { ExitCode, ExitError } from "../exit.ts";
import { RemoteTools } from "../mcp/remote-tools.ts";
import { note } from "../output.ts";

interface NextPlace {
  nextCursor?: string;
  nextOffset?: number;
}

/** The host tools of the chat whose shell this is. */
export class AgentTools {
  readonly #remote: RemoteTools;

  constructor(credential: HostAccess) {
    this.#remote = new RemoteTools(credential);
  }

  /** The text of the result. A refusal ends the command. */
  async text(name: string, input: object): Promise<string> {
    const { ok, text } = await this.#remote.callTool({ name, input }, { onProgress: (why) => note(oneLine(why)) });
    if (!ok) throw new ExitError(text.startsWith(LIMIT_REACHED) ? ExitCode.limit : ExitCode.failed, text);
    return text;
  }

  /** The data of the result, which is its last line. */
  async data<Data extends object>(name: string, input: object): Promise<Data> {
    const text = await this.text(name, input);
    return JSON.parse(text.slice(text.lastIndexOf("\n") + 1)) as Data;
  }

  /** Every page of a tool that pages by `cursor` or by `offset`. */
  async *pages<Page extends object>(name: string, input: object): AsyncGenerator<Page & NextPlace> {
    for (let place = {}; ;) {
      const page = await this.data<Page & NextPlace>(name, { ...input, ...place });
      yield page;
      if (page.nextCursor === undefined && page.nextOffset === undefined) return;
      place = { cursor: page.nextCursor, offset: page.nextOffset };
    }
  }

  async serveOnStdio(): Promise<void> {
    const { serveOnStdio } = await import("../mcp/stdio.ts");
    serveOnStdio(this.#remote);
  }
}
