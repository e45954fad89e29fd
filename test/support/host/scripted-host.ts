// A host whose agents are scripted, driven through the public client.
import { fork } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { onTestFinished, vi } from "vitest";
import { type Agent, startHost } from "../../../src/app/index.ts";
import { connect, createSession } from "../../../src/client/index.ts";
import type { Client, PermissionLevel, TaskInfo, TaskTerms } from "../../../src/client/index.ts";
import type { Settings } from "../../../src/config/settings.ts";
import { scriptedAgent, type ScriptedTurn, type ToolAnswer } from "../scripted-agent.ts";
import { TestChat } from "./chat.ts";
import { Command } from "./command.ts";
import { Sandbox } from "./sandbox.ts";

interface Options {
  settings?: Settings;
  /** Is shown every turn as it starts. */
  play?: (turn: ScriptedTurn) => unknown;
  /** Runs the host as a process of its own, which `restart` ends with `kill -9`. Its agents cannot be steered. */
  killable?: boolean;
  /** Runs the built package in this process, so that it serves the web UI. */
  built?: boolean;
  /** Besides `alpha` and `beta`. */
  agents?: Record<string, Agent>;
}

interface ChatOptions {
  agent?: "alpha" | "beta";
  level?: PermissionLevel;
  folder?: string;
}

const builtHost = () => join(process.env.HOSTLER_TEST_BUILD!, "host.js");

const PATIENCE = { timeout: 60_000, interval: 2 };

/** It lasts as long as the running test. `alpha` reports its cost and can be steered; `beta` does neither. */
export async function scriptedHost({ settings, play, killable, built, agents: others }: Options = {}) {
  const sandbox = new Sandbox();
  if (settings) sandbox.writeSettings(settings);
  const env = { ...sandbox.env, HOSTLER_RUNTIMES: sandbox.home };
  const turns: ScriptedTurn[] = [];
  const taken = new Set<ScriptedTurn>();
  const record = (turn: ScriptedTurn) => (turns.push(turn), play?.(turn));
  const agents = { alpha: scriptedAgent(record, { cost: true, steers: true }), beta: scriptedAgent(record), ...others };
  const library = built ? await import(pathToFileURL(builtHost()).href) : { startHost };
  const start = () => (killable ? startRelayed(agents, env) : library.startHost({ port: 0, env, agents }));
  let running = await start();

  const connectClient = (name?: string): Promise<Client> =>
    connect({
      url: running.url,
      token: running.token,
      reconnect: false,
      clientInfo: name && { name },
      pingIntervalMs: 60_000,
    });

  const host = {
    sandbox,
    get url() {
      return running.url;
    },
    get token() {
      return running.token;
    },
    /** Where chats work unless they name another folder. */
    folder: sandbox.folder(),
    client: await connectClient(),
    connect: connectClient,
    /** Every turn that an agent has been sent, across restarts. */
    turns,
    prompts: (text: string) => turns.map((turn) => turn.text).filter((prompt) => prompt.includes(text)),
    notices: () => host.prompts("[Notice from Hostler"),
    chat: (target: string) => TestChat.attach(host.client, target),
    run: (args: string[]) => new Command(args, { cwd: sandbox.root, env }).finished,
    task: (target: string) => host.client.request("x-hostler/task", { target }),

    /** Waits for a turn whose prompt holds `text`. Each turn is handed out once. */
    async turn(text: string): Promise<ScriptedTurn> {
      const turn = await vi.waitUntil(
        () => turns.find((turn) => !taken.has(turn) && turn.text.includes(text)),
        PATIENCE,
      );
      taken.add(turn);
      return turn;
    },

    async openChat({ agent = "alpha", level = "full", folder = host.folder }: ChatOptions = {}): Promise<TestChat> {
      const { session, chat } = await createSession(host.client, {
        provider: agent,
        workingDirectories: [pathToFileURL(folder).href],
        config: { permissionLevel: level },
      });
      return new TestChat(host.client, session, chat);
    },

    /** Opens a chat and sends it `text`. Returns the chat and its running turn. */
    async begin(text: string, { terms, ...options }: ChatOptions & { terms?: TaskTerms } = {}) {
      const chat = await host.openChat(options);
      await chat.start(text, { terms });
      return [chat, await host.turn(text)] as const;
    },

    /** Has `parent` create a session. Returns its first turn, with the link to it. */
    async spawn(parent: ScriptedTurn, prompt: string, input: object = {}) {
      const { link } = await parent.call("create_session", { prompt, ...input });
      return Object.assign(await host.turn(prompt), { link });
    },

    taskWhen(target: string, holds: (task: TaskInfo) => unknown): Promise<TaskInfo> {
      return vi.waitUntil(() => host.task(target).then((task) => Boolean(holds(task)) && task), PATIENCE);
    },
    quiet: (target: string) => host.taskWhen(target, ({ quiet }) => quiet),

    /** Chats that were opened before must be fetched again. */
    async restart(): Promise<void> {
      await running.close();
      host.client.close();
      running = await start();
      host.client = await connectClient();
    },
  };
  onTestFinished(async () => {
    host.client.close();
    await running.close();
    sandbox.remove();
  });
  return host;
}

/** How each chat that a wait was for stands. */
export const outcomes = ({ data }: ToolAnswer): string[] => data.results.map(({ outcome }: any) => outcome);

async function startRelayed(agents: Record<string, Agent>, env: Record<string, string>) {
  const script = join(import.meta.dirname, "../../fixtures/relayed-host.mjs");
  const child = fork(script, [builtHost(), JSON.stringify(agents)], {
    env,
    execArgv: [],
  });
  const exited = once(child, "exit");
  const conversations = new Map<number, ReturnType<Agent["open"]>>();
  const answers: ((result: unknown) => void)[] = [];
  // What is sent to a host that has been killed is lost, as it would be for a real runtime.
  const send = (message: object) => child.send(message, () => {});
  const contextOf = (conversation: number): any => ({
    emit: (event: object) => send({ conversation, event }),
    callTool: (call: object) =>
      new Promise((answer) => send({ conversation, call, request: answers.push(answer) - 1 })),
  });

  const address = await new Promise<{ url: string; token: string }>((resolve, reject) => {
    child.on("exit", () => reject(new Error("The host did not start.")));
    child.on("message", async ({ ready, request, result, agent, conversation, method, prompt }: any) => {
      if (ready) return resolve(ready);
      if (result) return answers[request]!(result);
      if (!conversations.has(conversation)) {
        conversations.set(conversation, agents[agent]!.open(contextOf(conversation)));
      }
      await (await conversations.get(conversation)!)[method](prompt);
    });
  });
  return { ...address, close: async () => void (child.kill("SIGKILL"), await exited) };
}
