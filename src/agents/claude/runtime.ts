// One Claude process, driven through the SDK.
import { join } from "node:path";
import { PassThrough } from "node:stream";
import { setTimeout as delay } from "node:timers/promises";
import type * as ClaudeSdk from "@anthropic-ai/claude-agent-sdk";
import { messageOf } from "../../protocol/errors.ts";
import type { AdapterSetup } from "../adapter-setup.ts";
import { AgentError } from "../agent.ts";
import type { AgentFailure } from "../events.ts";
import type { AgentProcess } from "../process/supervisor.ts";
import { RUNTIME_PACKAGES, type Runtimes } from "../runtimes.ts";
import { startFailure } from "./failures.ts";
import type { ListedHook } from "./launcher.ts";

/** For it to save its transcript and leave by itself. */
const EXIT_GRACE_MS = 2_000;

export type Sdk = typeof ClaudeSdk;

export interface LaunchOptions extends ClaudeSdk.Options {
  cwd: string;
  /** Added to the agent's environment. */
  env: Record<string, string>;
}

interface Query extends ClaudeSdk.Query {
  /** The SDK's types describe this option, but leave it out of the signature. */
  interrupt(options?: { cancelQueued: boolean }): ReturnType<ClaudeSdk.Query["interrupt"]>;
  /** Likewise described, but left out. An organization's hooks may be counted and not listed. */
  getHooksListing(): Promise<{ hooks: ListedHook[]; policy: { policyHookCount: number } }>;
}

export function loadSdk(setup: AdapterSetup): Promise<Sdk> {
  return setup.runtimes.load<Sdk>("claude", RUNTIME_PACKAGES.claude.packageName);
}

export class ClaudeRuntime {
  readonly query: Query;
  readonly #input = new PassThrough({ objectMode: true });
  #process?: AgentProcess;

  constructor(sdk: Sdk, setup: AdapterSetup, options: LaunchOptions, signal: AbortSignal) {
    const { settings, supervisor, env } = setup;
    this.query = sdk.query({
      prompt: this.#input,
      options: {
        ...options,
        env: { ...env, ...options.env },
        // The settings can hold a key, which must stay off the command line.
        settingsDelivery: "initialize",
        // Any name stops the SDK from looking for its own binary.
        pathToClaudeCodeExecutable: settings.command ? "claude" : onlyBuild(setup.runtimes),
        spawnClaudeCodeProcess: (launch) => {
          const args = [...(settings.args ?? []), ...launch.args];
          const place = { cwd: options.cwd, env: definedValues(launch.env), signal };
          this.#process = supervisor.spawn(settings.command ?? launch.command, args, place);
          return this.#process.child;
        },
      },
    }) as Query;
  }

  /** Resolves once it takes requests. Otherwise it is ended, and this throws the reason. */
  async ready(): Promise<ClaudeSdk.SDKControlInitializeResponse> {
    try {
      return await this.query.initializationResult();
    } catch (cause) {
      const exit = await this.close();
      const { kind, message } = startFailure(messageOf(cause), exit);
      throw new AgentError(kind, message, { cause });
    }
  }

  /** What the conversation has used so far, by model. On a subscription, Claude also fetches the plan's limits. */
  async usage(): Promise<{ totals: Record<string, ClaudeSdk.ModelUsage>; fetchesLimits: boolean }> {
    const usage = await this.query.usage_EXPERIMENTAL_MAY_CHANGE_DO_NOT_RELY_ON_THIS_API_YET({ skipBehaviors: true });
    return { totals: usage.session.model_usage, fetchesLimits: usage.rate_limits_available };
  }

  write(message: ClaudeSdk.SDKUserMessage): void {
    this.#input.write(message);
  }

  /** Resolves to the report of how the process ended. */
  async close(): Promise<AgentFailure> {
    this.#input.end();
    this.query.close();
    if (!this.#process) return { kind: "failed", message: "Claude did not start." };
    await Promise.race([this.#process.exited, delay(EXIT_GRACE_MS, undefined, { ref: false })]);
    await this.#process.kill();
    return this.#process.exited;
  }
}

/** On Linux, the SDK would choose between the two builds by a diagnostic report, which holds up the whole host. */
function onlyBuild(runtimes: Runtimes): string | undefined {
  const installed = ["", "-musl"].flatMap((libc) => {
    const build = `${RUNTIME_PACKAGES.claude.packageName}-linux-${process.arch}${libc}`;
    try {
      return join(runtimes.packageFolder("claude", build), "claude");
    } catch {
      return []; // npm installs only the one that the system needs
    }
  });
  return process.platform === "linux" && installed.length === 1 ? installed[0] : undefined;
}

function definedValues(env: Record<string, string | undefined>): Record<string, string> {
  return Object.fromEntries(Object.entries(env).filter((entry): entry is [string, string] => entry[1] !== undefined));
}
