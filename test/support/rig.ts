// A host whose real agents talk to a test model.
import { resolve } from "node:path";
import { Choice, ROOT_CHANNEL, type ModelInfo, type Turn } from "../../src/client/index.ts";
import type { Settings, TransportSettings } from "../../src/config/settings.ts";
import { profiles, type Profile } from "./agents/index.ts";
import { Sandbox, TestHost, toolCalls } from "./host/index.ts";
import type { ChatOptions, PendingCall, SendOptions, TestChat } from "./host/index.ts";
import { script, startModel, type ScriptedModel } from "./model/index.ts";

export interface Setup {
  sandbox: Sandbox;
  modelUrl: string;
  env: Record<string, string>;
  settings: Settings & Required<Pick<Settings, "agents">>;
}

export interface RigOptions {
  agents?: Profile[];
  /** Changes what the profiles have set up, before the host starts. */
  adjust?: (setup: Setup) => void;
}

export interface ToolOutcome {
  ok: boolean;
  /** The result as the model received it. */
  text: string;
  /** The JSON object in it, if there is one. */
  json: any;
  asked: PendingCall[];
  turn: Turn;
}

const runtimes = resolve(import.meta.dirname, "../../.runtimes");

export function setUpAgents(agents: Profile[], modelUrl: string, sandbox = new Sandbox()): Setup {
  // Set, so that a shared chat keeps its runtime from one test to the next.
  const timeouts = { idleSeconds: 300 };
  const setup: Setup = { sandbox, modelUrl, env: { HOSTLER_RUNTIMES: runtimes }, settings: { agents: {}, timeouts } };
  for (const agent of agents) {
    const { env, settings } = agent.setUp({ home: sandbox.home, modelUrl });
    Object.assign(setup.env, env);
    setup.settings.agents[agent.id] = settings;
  }
  // Left on, an agent that has not been pointed at the test model would try its vendor.
  for (const other of profiles) setup.settings.agents[other.id] ??= { enabled: false };
  return setup;
}

/** Gives the agent a transport that reaches the test model under the path `/<name>`. */
export function addTransport(
  { settings, modelUrl }: Setup,
  agent: Profile,
  name: string,
  models: TransportSettings["models"],
  apiKeyEnv?: string,
): void {
  const entry = settings.agents[agent.id]!;
  entry.transports = { ...entry.transports, [name]: { ...agent.transport(`${modelUrl}/${name}`, models)!, apiKeyEnv } };
}

export class Rig {
  readonly host: TestHost;
  readonly model: ScriptedModel;

  private constructor(host: TestHost, model: ScriptedModel) {
    this.host = host;
    this.model = model;
  }

  static async start({ agents = profiles, adjust }: RigOptions = {}): Promise<Rig> {
    const model = await startModel();
    const setup = setUpAgents(agents, model.url);
    adjust?.(setup);
    return new Rig(await TestHost.start(setup), model);
  }

  /** A new session, by default on the agent's first model and with every permission. */
  open(agent: Profile, options: ChatOptions = {}): Promise<TestChat> {
    return this.host.openChat({ agent: agent.id, level: "full", model: agent.models[0].id, ...options });
  }

  /** The models that the host advertises for the agent, once it has asked the runtime. */
  async modelsOf(agent: Profile): Promise<ModelInfo[]> {
    const { client } = this.host;
    await client.request("x-hostler/resolveModel", { provider: agent.id, model: agent.models[0].id });
    const root = await client.subscribe("root", ROOT_CHANNEL);
    root.close();
    return root.state.agents.find(({ provider }) => provider === agent.id)!.models;
  }

  /** Has the chat's model call one tool, in a turn of its own. Any confirmation gets `choice`. */
  async call(
    chat: TestChat,
    tool: string,
    input: object = {},
    { choice = Choice.allowOnce, ...options }: SendOptions & { choice?: string } = {},
  ): Promise<ToolOutcome> {
    const prompt = script({ tool, input }, { say: "Done." });
    const { turn, asked } = await chat.sendAnswering(prompt, options, () => choice);
    const [result] = this.model.resultsFor(prompt);
    if (!result) throw new Error(`The model got no result from ${tool}: ${JSON.stringify(turn, null, 2)}`);
    const [card] = toolCalls(turn);
    const ok = card?.status === "completed" && card.success;
    return { ok, text: result.text, json: jsonIn(result.text), asked, turn };
  }

  /** The chat that a tool's result links to. */
  linkedChat({ text }: { text: string }): Promise<TestChat> {
    const link = /agent-host-session:\/\/[\w/?=-]+/.exec(text)?.[0];
    if (!link) throw new Error(`The result has no link: ${text}`);
    return this.host.chat(link);
  }

  async close(): Promise<void> {
    await this.host.close().finally(() => this.model.close());
  }
}

/** Runtimes may put words of their own around a tool's result. */
export function jsonIn(text: string): any {
  try {
    return JSON.parse(text.slice(text.indexOf("{"), text.lastIndexOf("}") + 1));
  } catch {
    return undefined;
  }
}
