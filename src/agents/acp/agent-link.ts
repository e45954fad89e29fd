// One process of an ACP agent, and the connection over its stdio.
import { Readable, Writable } from "node:stream";
import { setTimeout } from "node:timers/promises";
import * as acp from "@agentclientprotocol/sdk";
import packageJson from "../../../package.json" with { type: "json" };
import { messageOf } from "../../protocol/errors.ts";
import type { AdapterSetup } from "../adapter-setup.ts";
import { AgentError } from "../agent.ts";
import type { AgentFailure } from "../events.ts";
import type { SwitchedOff } from "../loaded.ts";
import { requestFailure, signInAdvice } from "./failures.ts";
import { PRESET_NAMES, type Preset } from "./presets.ts";
import type { Launch, SideChannel } from "./side-channel.ts";

/** How long a process that has closed its output gets to exit with a code of its own. */
const EXIT_GRACE_MS = 1000;

/** An agent as config.jsonc declares it. */
export interface DeclaredAgent {
  setup: AdapterSetup;
  name: string;
  displayName: string;
  preset: Preset | undefined;
  /** Resolves when its first process has started, or failed to. */
  firstStart?: Promise<void>;
}

export interface LinkOptions {
  cwd: string;
  trusted: boolean;
  switchedOff?: SwitchedOff;
  /** Added to the agent's environment. */
  env: Record<string, string>;
  signal: AbortSignal;
  /** Answers what the agent sends. */
  client: acp.ClientApp;
}

export interface AgentLink {
  agent: acp.ClientContext;
  capabilities: acp.AgentCapabilities;
  sideChannel: SideChannel | undefined;
  exited: Promise<AgentFailure>;
  /** Says why a request was rejected. `status` is that of the model request behind it, where it is known. */
  explain(error: unknown, status?: number): Promise<AgentError>;
  close(): Promise<void>;
}

export async function startAgent(declared: DeclaredAgent, options: LinkOptions): Promise<AgentLink> {
  // An agent may create or migrate its database on first use, and fail if a second process does so too.
  if (declared.firstStart) await declared.firstStart;
  const starting = connect(declared, options);
  declared.firstStart ??= starting.then(
    () => undefined,
    () => undefined,
  );
  return starting;
}

async function connect(declared: DeclaredAgent, options: LinkOptions): Promise<AgentLink> {
  const { setup, displayName, preset } = declared;
  const plainLaunch = launchOf(declared, options);
  const { launch, sideChannel } = (await preset?.prepare?.(plainLaunch)) ?? { launch: plainLaunch };
  const running = setup.supervisor.spawn(launch.command, launch.args, { ...launch, signal: options.signal });
  const { stdin, stdout } = running.child;
  const connection = options.client.connect(acp.ndJsonStream(Writable.toWeb(stdin), Readable.toWeb(stdout)));

  const ended = Promise.race([running.exited, connection.closed.then(() => setTimeout(EXIT_GRACE_MS, undefined))])
    .then(async () => {
      await running.kill();
      connection.close();
      await sideChannel?.close();
    })
    .catch((err: unknown) => setup.log.warn({ err }, "Could not clean up after an ACP agent"));

  let signIn = signInAdvice(displayName, []);
  const failureOf = (error: unknown, status: number | undefined): AgentFailure =>
    error instanceof acp.RequestError
      ? requestFailure(error, signIn, status)
      : { kind: "failed", message: `${displayName} failed: ${messageOf(error)}` };
  const link: AgentLink = {
    agent: connection.agent,
    capabilities: {},
    sideChannel,
    exited: running.exited,
    async explain(error, status) {
      if (error instanceof AgentError) return error;
      const { kind, message } = connection.signal.aborted ? await running.exited : failureOf(error, status);
      return new AgentError(kind, message, { cause: error });
    },
    async close() {
      await running.kill();
      await ended;
    },
  };

  return closingOnFailure(link, async () => {
    const { protocolVersion, agentCapabilities, authMethods } = await link.agent.request("initialize", {
      protocolVersion: acp.PROTOCOL_VERSION,
      clientInfo: { name: "hostler", version: packageJson.version },
      clientCapabilities: { session: { notices: {} } },
    });
    if (protocolVersion !== acp.PROTOCOL_VERSION) {
      const versions = `version ${protocolVersion} of ACP, and Hostler needs version ${acp.PROTOCOL_VERSION}`;
      throw new AgentError("failed", `${displayName} speaks ${versions}.`);
    }
    signIn = signInAdvice(displayName, authMethods ?? []);
    return { ...link, capabilities: agentCapabilities ?? {} };
  });
}

export async function closingOnFailure<Result>(link: AgentLink, work: () => Promise<Result>): Promise<Result> {
  try {
    return await work();
  } catch (error) {
    const failure = await link.explain(error);
    await link.close();
    throw failure;
  }
}

function launchOf({ setup, name, preset }: DeclaredAgent, { cwd, trusted, switchedOff, env }: LinkOptions): Launch {
  const { settings } = setup;
  const presets = PRESET_NAMES.join(", ");
  if (settings.transports) {
    const cure = `Remove agents.${name}.transports from config.jsonc, and set the endpoint in the agent's own settings.`;
    throw new AgentError("failed", `An ACP agent takes no transports. ${cure}`);
  }
  if (settings.preset !== undefined && !preset) {
    const cure = `Set agents.${name}.preset in config.jsonc to one of: ${presets}.`;
    throw new AgentError("failed", `There is no preset "${settings.preset}". ${cure}`);
  }
  const command = settings.command ?? preset?.command;
  if (command === undefined) {
    const cure = `Set agents.${name}.command in config.jsonc, or its preset to one of: ${presets}.`;
    throw new AgentError("failed", `The agent "${name}" has no command. ${cure}`);
  }
  return {
    command: typeof command === "string" ? command : command(setup.runtimes),
    args: settings.args ?? preset?.args ?? [],
    cwd,
    env: { ...setup.env, ...preset?.env, ...env },
    trusted,
    switchedOff,
  };
}
