import type { Chat } from "../../store/records.ts";
import type { Feature, FeatureChannel } from "../feature.ts";
import type { Host } from "../host.ts";
import { sessionOf } from "../targets.ts";
import type { FileMatch } from "./completions.ts";
import type { Files } from "./files.ts";

/** What clients see of this machine's files. All of it is loaded on first use. */
export class Resources implements Feature {
  readonly #host: Host;
  #files: Files | undefined;

  constructor(host: Host) {
    this.#host = host;
  }

  async files(): Promise<Files> {
    if (this.#files) return this.#files;
    const { Files } = await import("./files.ts");
    return (this.#files ??= new Files(this.#host));
  }

  /** The best first. `query` is what follows the `@`. */
  async completeFiles(chat: Chat, query: string): Promise<FileMatch[]> {
    const workspace = sessionOf(this.#host, chat);
    return (await this.files()).completions.complete(workspace, query);
  }

  channel(uri: string): FeatureChannel | undefined {
    return this.#files?.watches.channel(uri);
  }

  released(uri: string): void {
    this.#files?.watches.release(uri);
  }

  clientLeft(clientId: string, channel?: string): void {
    if (channel === undefined) this.#files?.access.revoke(clientId);
  }

  async close(): Promise<void> {
    await this.#files?.watches.close();
  }
}
