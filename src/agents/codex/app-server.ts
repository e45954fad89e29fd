import { join, parse } from "node:path";
import packageJson from "../../../package.json" with { type: "json" };
import type { JsonObject } from "../../protocol/state.ts";
import type { AdapterSetup } from "../adapter-setup.ts";
import type { PermissionDecision } from "../agent.ts";
import type { AgentFailure } from "../events.ts";
import { openGate } from "../process/gate.ts";
import type { AgentProcess } from "../process/supervisor.ts";
import type { Runtimes } from "../runtimes.ts";
import { Rpc, type RpcHandlers } from "./rpc.ts";
import { GATE_ARGUMENTS, gateConfig } from "./tool-gate.ts";
import type { HookInput, McpStatus, Model, Notification, RateLimits } from "./wire.ts";

/** Chatty notifications that the adapter has no use for. */
const UNWANTED_NOTIFICATIONS = [
  "item/commandExecution/outputDelta",
  "item/fileChange/outputDelta",
  "turn/diff/updated",
  "thread/started",
  "thread/status/changed",
];

/** One chat, as the process sees it. */
export interface ThreadOwner extends RpcHandlers {
  /** Whether the thread is the chat's, or one of its subagents'. */
  owns(threadId: string): boolean;
  onHook(input: HookInput): Promise<PermissionDecision>;
}

/** A running `codex app-server`, which passes each message to the chat that it concerns. */
export class AppServer {
  readonly rpc: Rpc;
  readonly exited: Promise<AgentFailure>;
  readonly owners: Set<ThreadOwner>;
  /** By thread and name. Kept here, since they start to come before the thread has an owner. */
  readonly mcpStatuses = new Map<string, Map<string, McpStatus>>();
  /** What every thread's config must hold for the tool gate to run. */
  gateConfig: JsonObject = {};
  /** They name no thread, and come just before the error of a turn that reaches one. */
  rateLimits: RateLimits | undefined;

  static async start(setup: AdapterSetup, signal: AbortSignal): Promise<AppServer> {
    const { command = nativeBinary(setup.runtimes), args = [] } = setup.settings;
    const owners = new Set<ThreadOwner>();
    const gateEnv = await openGate(async (json) => {
      const input = JSON.parse(json) as HookInput;
      return requireOwner(owners, input.session_id).onHook(input);
    }, signal);
    const agentProcess = setup.supervisor.spawn(
      command,
      // A thread that stayed loaded after its chat closed would ignore the settings of the next resume.
      [...args, "app-server", ...GATE_ARGUMENTS, "--config", "thread_unload_delay_secs = 0"],
      {
        // Outside any project, whose config would otherwise count for the whole process.
        cwd: parse(process.execPath).root,
        env: { ...setup.env, ...setup.sharedCredentialEnv(), ...gateEnv },
        signal,
      },
    );
    const server = new AppServer(setup, agentProcess, owners);
    await server.#initialize();
    return server;
  }

  private constructor({ log }: AdapterSetup, agentProcess: AgentProcess, owners: Set<ThreadOwner>) {
    this.exited = agentProcess.exited;
    this.owners = owners;
    const handlers: RpcHandlers = {
      onNotification: (notification) => {
        this.#noteMcpStatus(notification);
        if (notification.method === "account/rateLimits/updated") this.rateLimits = notification.params.rateLimits;
        findOwner(owners, notification.params.threadId)?.onNotification(notification);
      },
      onRequest: async (request) => requireOwner(owners, request.params.threadId).onRequest(request),
    };
    this.rpc = new Rpc(agentProcess, handlers, log);
  }

  async listModels(): Promise<Model[]> {
    const models: Model[] = [];
    let cursor: string | null = null;
    do {
      const page: { data: Model[]; nextCursor: string | null } = await this.rpc.request("model/list", { cursor });
      models.push(...page.data);
      cursor = page.nextCursor;
    } while (cursor);
    return models;
  }

  #noteMcpStatus({ method, params }: Notification): void {
    if (method === "thread/closed") this.mcpStatuses.delete(params.threadId);
    if (method !== "mcpServer/startupStatus/updated") return;
    const statuses = this.mcpStatuses.get(params.threadId) ?? new Map<string, McpStatus>();
    this.mcpStatuses.set(params.threadId, statuses.set(params.name, params));
  }

  async #initialize(): Promise<void> {
    await this.rpc.request("initialize", {
      clientInfo: { name: "hostler", title: "Hostler", version: packageJson.version },
      capabilities: { experimentalApi: true, optOutNotificationMethods: UNWANTED_NOTIFICATIONS },
    });
    this.rpc.notify("initialized");
    const { data } = await this.rpc.request("hooks/list", {});
    this.gateConfig = gateConfig(data.flatMap(({ hooks }) => hooks));
  }
}

function findOwner(owners: Set<ThreadOwner>, threadId: string): ThreadOwner | undefined {
  for (const owner of owners) if (owner.owns(threadId)) return owner;
  return undefined;
}

function requireOwner(owners: Set<ThreadOwner>, threadId: string): ThreadOwner {
  const owner = findOwner(owners, threadId);
  if (!owner) throw new Error("No open chat has this thread.");
  return owner;
}

/** The package's own launcher would only add a Node process in front of this. */
function nativeBinary(runtimes: Runtimes): string {
  const { platform, arch } = process;
  const folder = runtimes.packageFolder("codex", `@openai/codex-${platform}-${arch}`);
  const cpu = arch === "arm64" ? "aarch64" : "x86_64";
  if (platform === "win32") return join(folder, "vendor", `${cpu}-pc-windows-msvc`, "bin", "codex.exe");
  const system = platform === "darwin" ? "apple-darwin" : "unknown-linux-musl";
  return join(folder, "vendor", `${cpu}-${system}`, "bin", "codex");
}
