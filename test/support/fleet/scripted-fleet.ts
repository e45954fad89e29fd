// A fleet of hosts with scripted agents, which lasts as long as the running test.
import { pathToFileURL } from "node:url";
import { expect, onTestFinished } from "vitest";
import type { Agent } from "../../../src/app/index.ts";
import { type Client, connect, createSession, machineOf } from "../../../src/client/index.ts";
import { TestChat } from "../host/chat.ts";
import { checkout } from "../host/repository.ts";
import { scriptedHost } from "../host/scripted-host.ts";
import type { ScriptedTurn } from "../scripted-agent.ts";
import { type FleetOptions, TestFleet, type TestMachine } from "./fleet.ts";

interface Options extends Omit<FleetOptions, "start"> {
  killable?: boolean;
  built?: boolean;
  play?: (turn: ScriptedTurn, machine: string) => unknown;
  /** By machine, besides the usual. */
  agents?: Record<string, Record<string, Agent>>;
}

export type ScriptedMachine = ReturnType<typeof asMachine>;

export const PAIR = { machines: ["a", "b"] };

/** Each machine is a member under its name, and offers its `folder`. */
export async function scriptedFleet({ killable, built, play, agents, ...options }: Options = {}) {
  const start = (name: string) =>
    scriptedHost({ killable, built, agents: agents?.[name], play: play && ((turn) => play(turn, name)) });
  const fleet = await TestFleet.start({ ...options, start });
  onTestFinished(() => fleet.close());
  const all = fleet.machines.map(asMachine);
  const [a, b, c] = all;
  return { a, b, c, all, server: fleet.server, connected: () => fleet.connected() };
}

function asMachine({ host: started, project, ...member }: TestMachine) {
  const host = started as Awaited<ReturnType<typeof scriptedHost>>;
  return Object.assign(host, member, {
    folder: project,
    repo: checkout(host.sandbox, project),
    /** One that reconnects, as real ones do. */
    async lastingClient(): Promise<Client> {
      const client = await connect({ url: host.url, token: host.token, pingIntervalMs: 60_000 });
      onTestFinished(() => client.close());
      return client;
    },
    /** Creates a session on another machine, through a client of this one. */
    async openOn({ name }: { name: string }, config: object = {}, client = host.client): Promise<TestChat> {
      const { session, chat } = await createSession(client, {
        provider: "alpha",
        workingDirectories: [pathToFileURL(project).href],
        config: { machine: name, ...config },
      });
      return new TestChat(client, session, chat);
    },
    /** Waits until the others have handled all its letters. */
    async delivered(timeout = 60_000): Promise<void> {
      const waiting = async () => (await member.status()).machines.filter(({ lettersWaiting }) => lettersWaiting > 0);
      await expect.poll(waiting, { timeout }).toEqual([]);
    },
    /** Waits until it has heard of another machine's session, and returns the summary. */
    async lists({ session }: TestChat) {
      const find = async () =>
        (await host.client.request("listSessions")).items.find(({ resource }) => resource === session.uri);
      await expect.poll(find).toBeDefined();
      return (await find())!;
    },
  });
}

/** Has `parent` create a session on `machine`. Returns its first turn, with the link to it. */
export async function spawnOn(machine: ScriptedMachine, parent: ScriptedTurn, prompt: string, input: object = {}) {
  return machine.spawn(parent, prompt, { machine: machine.name, worktree: false, ...input });
}

/** Of the chat whose turn it is. */
export const linkOf = async (turn: ScriptedTurn): Promise<string> => (await turn.call("get_current_session", {})).link;

export const readsAs = ({ session }: TestChat, isReachable: boolean) =>
  session.until((state) => machineOf(state)?.isReachable === isReachable);
