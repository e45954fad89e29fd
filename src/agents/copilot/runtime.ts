// A process that serves many of Copilot's chats, and the SDK's client for it.
import type { ChildProcess } from "node:child_process";
import { homedir } from "node:os";
import { join } from "node:path";
import type { CopilotClient } from "@github/copilot-sdk";
import type { AdapterSetup } from "../adapter-setup.ts";
import { AgentError } from "../agent.ts";
import type { Runtimes } from "../runtimes.ts";
import type { RunningRuntime } from "../shared-runtime.ts";

const SDK = "@github/copilot-sdk";
const SERVER_ARGS = ["--headless", "--no-auto-update", "--stdio"];

export interface CopilotRuntime extends RunningRuntime {
  client: CopilotClient;
  /** Settles as `work` does, but if the process dies under it, rejects with why it died. */
  whileAlive<Result>(work: Promise<Result>): Promise<Result>;
}

export async function startRuntime(
  setup: AdapterSetup,
  trusted: boolean,
  signal: AbortSignal,
): Promise<CopilotRuntime> {
  const { settings, runtimes, supervisor } = setup;
  const sdk = await runtimes.load<typeof import("@github/copilot-sdk")>("copilotcli", SDK);
  // That variable makes the runtime trust every folder. Its tools still ask, since each session's mode is manual.
  const { COPILOT_ALLOW_ALL: _, ...env } = { ...setup.env, ...setup.sharedCredentialEnv() };
  if (trusted) env.COPILOT_ALLOW_ALL = "true";
  const { child, exited } = supervisor.spawn(
    settings.command ?? installedProgram(runtimes),
    [...(settings.args ?? []), ...SERVER_ARGS],
    { cwd: env.HOME ?? homedir(), env, signal },
  );

  async function whileAlive<Result>(work: Promise<Result>): Promise<Result> {
    try {
      return await work;
    } catch (cause) {
      if (child.stdout.readable && child.stdin.writable) throw cause;
      const { kind, message } = await exited;
      throw new AgentError(kind, message, { cause });
    }
  }

  const client = new sdk.CopilotClient({ connection: sdk.RuntimeConnection.forStdio(), env });
  adoptProcess(client, child);
  await whileAlive(client.start());
  return { client, exited, whileAlive };
}

/**
 * Left to spawn the runtime, the SDK tells nobody when it dies, or why. Its only public way to reach a process of ours
 * is a TCP port, so this replaces its spawning step instead. Both names are private: check them on each upgrade.
 */
function adoptProcess(client: CopilotClient, child: ChildProcess): void {
  Object.assign(client, { startCLIServer: () => Object.assign(client, { cliProcess: child }) });
}

function installedProgram(runtimes: Runtimes): string {
  const { platform, arch } = process;
  const programOf = (build: string): string =>
    join(
      runtimes.packageFolder("copilotcli", `${SDK}-${build}`),
      "prebuilds",
      build,
      platform === "win32" ? "copilot-runtime.exe" : "copilot-runtime",
    );
  try {
    return programOf(`${platform}-${arch}`);
  } catch (error) {
    // On Linux, npm installs the build for the system's C library.
    if (platform === "linux") return programOf(`linuxmusl-${arch}`);
    throw error;
  }
}
