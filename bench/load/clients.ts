// Clients for a host under load: good ones, one that never reads, and one that times pings.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { setTimeout } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import WebSocket from "ws";
import { type Client, connect, createSession, ROOT_CHANNEL } from "../../src/client/index.ts";
import { AGENT, type HostProcess } from "./host-process.ts";

type Address = HostProcess["address"];

/** It never reconnects, so that a dropped link shows. */
export const connectTo = (address: Address): Promise<Client> =>
  connect({ ...address, reconnect: false, pingIntervalMs: 60_000 });

export const openSession = (client: Client, folder: string) =>
  createSession(client, {
    provider: AGENT,
    workingDirectories: [pathToFileURL(folder).href],
    config: { permissionLevel: "full" },
  });

/** Subscribes to `channels` and reads nothing. Returns the function that hangs up. */
export async function stallOn({ url, token }: Address, channels: string[]): Promise<() => void> {
  const socket = new WebSocket(url, { headers: { authorization: `Bearer ${token}` } });
  await once(socket, "open");
  const params = {
    channel: ROOT_CHANNEL,
    protocolVersions: ["1.0.0"],
    clientId: randomUUID(),
    initialSubscriptions: channels,
  };
  socket.on("error", () => {}); // the host drops it sooner or later
  socket.send(JSON.stringify({ jsonrpc: "2.0", id: 1, method: "initialize", params }));
  socket.pause();
  return () => socket.terminate();
}

/** Pings until `signal` aborts, and returns each round trip in milliseconds. */
export async function timePings(client: Client, signal: AbortSignal, gapMs = 100): Promise<number[]> {
  const times: number[] = [];
  while (!signal.aborted) {
    const startMs = performance.now();
    await client.request("ping");
    times.push(performance.now() - startMs);
    await setTimeout(gapMs);
  }
  return times;
}

export const percentile = (values: number[], share: number): number =>
  values.toSorted((a, b) => a - b)[Math.ceil(share * values.length) - 1]!;
