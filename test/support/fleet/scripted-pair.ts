// A fleet of hosts with scripted agents, which lasts as long as the running test.
import { pathToFileURL } from "node:url";
import { expect, onTestFinished } from "vitest";
import { type Client, connect, createSession, machineOf } from "../../../src/client/index.ts";
import { TestChat } from "../host/chat.ts";
import { checkout } from "../host/repository.ts";
import { scriptedHost } from "../host/scripted-host.ts";
import { type FleetOptions, TestFleet, type TestMachine } from "./fleet.ts";

export type ScriptedMachine = Omit<TestMachine, "host"> & { host: Awaited<ReturnType<typeof scriptedHost>> };

export async function scriptedPair({ built, ...options }: FleetOptions & { built?: boolean } = {}) {
  const start = async () => Object.assign(await scriptedHost({ built }), { close: async () => {} });
  const fleet = await TestFleet.start({ machines: ["a", "b"], start, ...options });
  onTestFinished(() => fleet.close());
  const { a, b } = fleet as Record<"a" | "b", ScriptedMachine>;

  return {
    fleet,
    a,
    b,
    repoOf: ({ host, project }: ScriptedMachine) => checkout(host.sandbox, project),
    /** A client of `a` that reconnects, as real ones do. */
    async client(): Promise<Client> {
      const client = await connect({ url: a.host.url, token: a.host.token, pingIntervalMs: 60_000 });
      onTestFinished(() => client.close());
      return client;
    },
    /** Creates a session on `b` through a client of `a`. */
    async openOnB(config: object = {}, client = a.host.client): Promise<TestChat> {
      const { session, chat } = await createSession(client, {
        provider: "alpha",
        workingDirectories: [pathToFileURL(a.project).href],
        config: { machine: "b", ...config },
      });
      return new TestChat(client, session, chat);
    },
    /** Waits until `a` has heard of one of `b`'s sessions. */
    async listed({ session }: TestChat): Promise<void> {
      const all = async () => (await a.host.client.request("listSessions")).items.map(({ resource }) => resource);
      await expect.poll(all, { timeout: 60_000 }).toContain(session.uri);
    },
  };
}

export const readsAs = ({ session }: TestChat, isReachable: boolean) =>
  session.until((state) => machineOf(state)?.isReachable === isReachable);
