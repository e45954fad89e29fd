// A fleet of hosts with scripted agents, which lasts as long as the running test.
import { execFileSync } from "node:child_process";
import { onTestFinished, vi } from "vitest";
import type { FleetTerms } from "../../../src/protocol/requests/fleet.ts";
import { relayForTest } from "../host/relay.ts";
import { scriptedHost } from "../host/scripted-host.ts";
import type { ScriptedTurn } from "../scripted-agent.ts";
import { NatsServer } from "./nats-server.ts";

interface Options {
  machines?: string[];
  killable?: boolean;
  play?: (turn: ScriptedTurn, machine: string) => unknown;
}

export type ScriptedMachine = Awaited<ReturnType<typeof startMachine>>;

/** Each machine is a member under its name. Each offers its `folder`, a clone of one project, at `full`. */
export async function scriptedFleet({ machines = ["a", "b", "c"], ...options }: Options = {}) {
  const server = await NatsServer.start(machines);
  onTestFinished(() => server.close());
  const all = await Promise.all(machines.map((name) => startMachine(name, server, options)));
  const origin = all[0]!.sandbox.project();
  for (const machine of all) {
    execFileSync("git", ["clone", "--quiet", origin, machine.folder], { env: machine.sandbox.env });
    await machine.join();
  }
  for (const machine of all) await machine.sees(machines);
  return { ...Object.fromEntries(all.map((machine) => [machine.name, machine])), all, server } as {
    all: ScriptedMachine[];
    server: NatsServer;
  } & Record<"a" | "b" | "c", ScriptedMachine>;
}

async function startMachine(name: string, server: NatsServer, { killable, play }: Options) {
  const host = await scriptedHost({ killable, play: play && ((turn) => play(turn, name)) });
  const link = await relayForTest(() => server.url);
  const usual = {
    url: link.url.replace("ws:", "nats:"),
    name,
    credsFile: server.credsOf(name),
    level: "full" as const,
  };
  return Object.assign(host, {
    name,
    link,
    join: (terms?: Partial<FleetTerms>) =>
      host.client.request("x-hostler/joinFleet", { ...usual, offers: [host.folder], ...terms }),
    /** Waits until these are the machines that it can reach and give work. */
    async sees(names: string[]): Promise<void> {
      const seen = async () =>
        (await host.client.request("x-hostler/fleet"))!.machines
          .filter(({ isReachable, projects }) => isReachable && projects.some(({ remote }) => remote))
          .map((machine) => machine.name);
      await vi.waitUntil(async () => (await seen()).sort().join() === names.join(), { timeout: 60_000, interval: 20 });
    },
  });
}

/** Has `parent` create a session on `machine`. Returns its first turn, with the link to it. */
export async function spawnOn(machine: ScriptedMachine, parent: ScriptedTurn, prompt: string, input: object = {}) {
  const { link } = await parent.call("create_session", { prompt, machine: machine.name, worktree: false, ...input });
  return Object.assign(await machine.turn(prompt), { link });
}

/** Of the chat whose turn it is. */
export const linkOf = async (turn: ScriptedTurn): Promise<string> => (await turn.call("get_current_session", {})).link;
