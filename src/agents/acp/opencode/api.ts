import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { request, type IncomingMessage } from "node:http";
import { createServer, type AddressInfo } from "node:net";
import { json, text } from "node:stream/consumers";
import type * as z from "zod";
import { AgentError } from "../../agent.ts";
import { readLines } from "../../lines.ts";

const HOST = "127.0.0.1";
const USER = "hostler";

/** The HTTP API that `opencode acp` always opens. Without a password, any local process could use it. */
export class OpenCodeApi {
  readonly #password = randomBytes(24).toString("base64url");
  readonly #closing = new AbortController();
  readonly #port: number;
  readonly #cwd: string;

  /** OpenCode does not say which port it took, so it is given one that was free a moment ago. */
  static async reserve(cwd: string): Promise<OpenCodeApi> {
    const server = createServer().listen(0, HOST);
    await once(server, "listening");
    const { port } = server.address() as AddressInfo;
    await once(server.close(), "close");
    return new OpenCodeApi(port, cwd);
  }

  private constructor(port: number, cwd: string) {
    this.#port = port;
    this.#cwd = cwd;
  }

  get serverArgs(): string[] {
    return ["--hostname", HOST, "--port", String(this.#port), "--mdns=false"];
  }

  get serverEnv(): Record<string, string> {
    return { OPENCODE_SERVER_USERNAME: USER, OPENCODE_SERVER_PASSWORD: this.#password };
  }

  async get<Result>(path: string, schema: z.ZodType<Result>): Promise<Result> {
    const parsed = schema.safeParse(await json(await this.#request("GET", path)));
    if (parsed.success) return parsed.data;
    const cure = "Use the version that `hostler agents add opencode` installs.";
    throw new AgentError("failed", `OpenCode's answer to ${path} has an unknown form. ${cure}`, {
      cause: parsed.error,
    });
  }

  async send(method: "POST" | "PATCH", path: string, body: object): Promise<void> {
    await text(await this.#request(method, path, body));
  }

  /** Resolves once subscribed. `onEvent` gets each event as JSON text. */
  async subscribe(onEvent: (event: string) => void): Promise<void> {
    const stream = await this.#request("GET", "/event");
    readLines(stream, (line) => line.startsWith("data:") && onEvent(line.slice("data:".length)));
    stream.on("error", () => {
      // The stream lasts as long as the process, whose exit is reported.
    });
  }

  close(): void {
    this.#closing.abort();
  }

  async #request(method: string, path: string, body?: object): Promise<IncomingMessage> {
    const url = `http://${HOST}:${this.#port}${path}?directory=${encodeURIComponent(this.#cwd)}`;
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      const headers = { "content-type": "application/json" };
      // A connection of its own, since OpenCode closes an idle one without notice.
      const options = {
        method,
        headers,
        auth: `${USER}:${this.#password}`,
        agent: false,
        signal: this.#closing.signal,
      };
      request(url, options, resolve)
        .on("error", reject)
        .end(body && JSON.stringify(body));
    });
    if (response.statusCode === 200) return response;
    throw new AgentError("failed", `OpenCode answered ${path} with ${response.statusCode}: ${await text(response)}`);
  }
}
