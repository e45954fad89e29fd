// The built host as a process, in a sandbox, with a client connected to it.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { vi } from "vitest";
import { connect, createSession, listSessions } from "../../../src/client/index.ts";
import type { Client, PermissionLevel, SessionSummary } from "../../../src/client/index.ts";
import { readHostRecord } from "../../../src/config/host-record.ts";
import type { Settings } from "../../../src/config/settings.ts";
import { TestChat } from "./chat.ts";
import { Command, type CommandOptions, type CommandResult } from "./command.ts";
import { Sandbox } from "./sandbox.ts";

export interface HostOptions {
  /** The host removes it when it closes. */
  sandbox?: Sandbox;
  settings?: Settings;
  env?: Record<string, string>;
}

export interface ChatOptions {
  agent?: string;
  /** A new git project by default. */
  folder?: string;
  level?: PermissionLevel;
  /** For every message that names none. */
  model?: string;
}

export class TestHost {
  readonly sandbox: Sandbox;
  readonly env: Record<string, string>;
  /** These three are replaced by a restart. */
  url!: string;
  client!: Client;
  process!: Command;

  private constructor({ sandbox = new Sandbox(), settings, env }: HostOptions) {
    this.sandbox = sandbox;
    this.env = { ...sandbox.env, ...env };
    if (settings) sandbox.writeSettings(settings);
  }

  static async start(options: HostOptions = {}): Promise<TestHost> {
    const host = new TestHost(options);
    try {
      await host.restart();
    } catch (error) {
      await host.close();
      throw error;
    }
    return host;
  }

  get token(): string {
    return this.env.HOSTLER_TOKEN ?? readFileSync(join(this.sandbox.data, "token"), "utf8").trim();
  }

  /** Starts the host again after `kill` or `stop`. Only a test of reconnecting should ask for the old port. */
  async restart({ samePort = false } = {}): Promise<void> {
    const port = samePort ? new URL(this.url).port : "0";
    this.process = this.spawn(["serve", "--port", port, "--data", this.sandbox.data]);
    await this.process.printed(/(http|ws):\/\/\S+:\d+/);
    this.url = readHostRecord(this.sandbox.data)!.url;
    // A starved machine must not pass for a dead link.
    this.client = await connect({ url: this.url, token: this.token, reconnect: false, pingIntervalMs: 60_000 });
  }

  /** `kill -9`. */
  async kill(): Promise<void> {
    await this.#end("SIGKILL");
  }

  /** Stops it in good order, and fails if it leaves a process behind. */
  async stop(): Promise<void> {
    await this.#end("SIGTERM");
    await this.noProcessesLeft();
  }

  async noProcessesLeft(): Promise<void> {
    const check = () => {
      const left = this.sandbox.processes();
      if (left.length > 0) throw new Error(`Processes outlived the host: ${JSON.stringify(left, null, 2)}`);
    };
    await vi.waitFor(check, { timeout: 20_000, interval: 100 });
  }

  async close(): Promise<void> {
    try {
      await this.stop();
    } finally {
      this.sandbox.remove();
    }
  }

  /** Starts a `hostler` command that finds this host. */
  spawn(args: string[], options: Partial<CommandOptions> = {}): Command {
    return new Command(args, { cwd: this.sandbox.root, ...options, env: { ...this.env, ...options.env } });
  }

  run(args: string[], options?: Partial<CommandOptions>): Promise<CommandResult> {
    return this.spawn(args, options).finished;
  }

  /** Creates a session and returns its default chat. */
  async openChat(options: ChatOptions = {}): Promise<TestChat> {
    const { agent = "demo", folder = this.sandbox.project(), level, model } = options;
    const { session, chat } = await createSession(this.client, {
      provider: agent,
      workingDirectories: [pathToFileURL(folder).href],
      config: level && { permissionLevel: level },
    });
    return new TestChat(this.client, session, chat, model);
  }

  /** An existing chat, by any spelling. Chats that were opened before a restart must be fetched again. */
  chat(target: string): Promise<TestChat> {
    return TestChat.attach(this.client, target);
  }

  async sessions(): Promise<SessionSummary[]> {
    const sessions: SessionSummary[] = [];
    for await (const session of listSessions(this.client)) sessions.push(session);
    return sessions;
  }

  async #end(signal: NodeJS.Signals): Promise<void> {
    this.process.child.kill(signal);
    await this.process.finished;
    this.client?.close();
  }
}
