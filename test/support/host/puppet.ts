// A host in the test's own process, with an agent whose every event the test emits by hand.
import { randomUUID } from "node:crypto";
import { pathToFileURL } from "node:url";
import { onTestFinished, vi } from "vitest";
import { startHost } from "../../../src/app/index.ts";
import type { Agent, Conversation, ConversationContext, Prompt, TurnSettings } from "../../../src/app/index.ts";
import type { Settings } from "../../../src/config/settings.ts";
import { Sandbox } from "./sandbox.ts";
import { userTurn, Wire } from "./wire.ts";

export interface PuppetTurn extends ConversationContext {
  prompt: Prompt;
  settings: TurnSettings;
  say(text: string): void;
  end(): void;
}

/** Optional members for the agent and its conversations, or other ones in place of the usual. */
export interface Extras {
  agent?: Partial<Agent>;
  conversation?(context: ConversationContext): Partial<Conversation>;
}

export async function puppetHost(settings?: Settings, extras: Extras = {}) {
  const sandbox = new Sandbox();
  const turns: PuppetTurn[] = [];
  const puppet: Agent = {
    displayName: "Puppet",
    description: "Does what the test says.",
    probe: async () => ({ models: [{ id: "m-1", name: "Model One", transport: "string", efforts: ["low", "high"] }] }),
    async open(context) {
      const end = () => context.emit({ type: "turnEnded" });
      const say = (text: string) => context.emit({ type: "text", text });
      return {
        send: async (prompt, settings) => void turns.push({ ...context, prompt, settings, say, end }),
        cancel: async () => end(),
        close: () => rig.closing(context),
        ...extras.conversation?.(context),
      };
    },
    ...extras.agent,
  };
  if (settings) sandbox.writeSettings(settings);
  const start = () =>
    startHost({ port: 0, env: { ...sandbox.env, HOSTLER_RUNTIMES: sandbox.home }, agents: { puppet } });
  let taken = 0;

  const rig = {
    host: await start(),
    sandbox,
    turns,
    /** Replace it to make a conversation slow to close. */
    closing: async (_context: ConversationContext) => {},
    async restart() {
      await rig.host.close();
      rig.host = await start();
    },
    connect: (initialSubscriptions?: string[]) => Wire.initialized(rig.host, initialSubscriptions),
    /** The next turn that the agent is sent. */
    async nextTurn(): Promise<PuppetTurn> {
      const index = taken++;
      return vi.waitUntil(() => turns[index], { timeout: 30_000, interval: 1 });
    },
    /** Creates a session, and subscribes to it and its default chat. */
    async open(wire: Wire, params: object = {}) {
      const session = `ahp-session:/${randomUUID()}`;
      const workingDirectories = [pathToFileURL(sandbox.folder()).href];
      await wire.result("createSession", { channel: session, provider: "puppet", workingDirectories, ...params });
      const chat: string = (await wire.state(session)).defaultChat;
      await wire.state(chat);
      return { session, chat };
    },
    async begin(wire: Wire, chat: string, text = "Hello") {
      const action = userTurn(text);
      await wire.dispatch(chat, action);
      return { ...(await rig.nextTurn()), turnId: action.turnId };
    },
    /** Runs a whole turn, and returns its id. */
    async exchange(wire: Wire, chat: string, text = "Hello", reply = "Hi") {
      const turn = await rig.begin(wire, chat, text);
      turn.say(reply);
      turn.end();
      await wire.action((action) => action.type === "chat/turnComplete" && action.turnId === turn.turnId);
      return turn.turnId;
    },
  };
  onTestFinished(async () => {
    await rig.host.close();
    sandbox.remove();
  });
  return rig;
}
