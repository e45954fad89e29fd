// The time from an agent's `send_message` until a client of the receiver's host sees the turn start.
import { readFileSync } from "node:fs";
import { connect, nkeyAuthenticator } from "@nats-io/transport-node";
import { prompt, turnsOf } from "../../src/client/index.ts";
import { subjects } from "../../src/fleet/carrier/names.ts";
import type { NatsServer } from "../../test/support/fleet/nats-server.ts";
import { openSession, percentile } from "../load/clients.ts";
import { promptFor } from "../load/host-process.ts";
import { type BenchFleet, type Member, until } from "./bench-fleet.ts";

const WARM_UP = 20;

const msSince = (startNs: bigint): number => Number(process.hrtime.bigint() - startNs) / 1e6;

export async function timeMessages({ server, members: [here, there] }: BenchFleet, count: number) {
  return {
    "bare NATS round trip": await roundTrips(server, count),
    "message on one host": await messages(here!, here!, count),
    "message between hosts": await messages(here!, there!, count),
  };
}

async function sample(count: number, time: () => Promise<number>) {
  const times: number[] = [];
  for (let index = 0; index < WARM_UP + count; index++) times.push(await time());
  const at = (share: number) => Number(percentile(times.slice(WARM_UP), share).toFixed(2));
  return { medianMs: at(0.5), p95Ms: at(0.95) };
}

async function roundTrips(server: NatsServer, count: number) {
  const open = (name: string) =>
    connect({
      servers: server.url,
      authenticator: nkeyAuthenticator(readFileSync(server.credsOf(name)).subarray(0, -1)),
    });
  const [ping, pong] = await Promise.all([open("ping"), open("pong")]);
  const [out, back] = [subjects.live("ping", "pong"), subjects.live("pong", "ping")];
  pong.subscribe(out, { callback: (_, { data }) => pong.publish(back, data) });
  const replies = ping.subscribe(back)[Symbol.asyncIterator]();
  await Promise.all([ping.flush(), pong.flush()]);
  const figures = await sample(count, async () => {
    const startNs = process.hrtime.bigint();
    ping.publish(out, "x".repeat(1000));
    await replies.next();
    return msSince(startNs);
  });
  await Promise.all([ping.close(), pong.close()]);
  return figures;
}

async function messages(from: Member, to: Member, count: number) {
  const sender = await openSession(from.client, from.project);
  const { chat } = await openSession(to.client, to.project);
  await prompt(to.client, chat, "Hello");
  const isKnown = () => from.client.request("x-hostler/resolveTarget", { target: chat.uri }).then(Boolean, () => false);
  await until("the receiver to be listed", isKnown);
  const send = promptFor({ calls: [["send_message", { session: chat.uri, message: "Sent at <now>", notify: false }]] });

  return sample(count, async () => {
    const earlier = chat.state.turns.length;
    const arrival = chat.until((state) => {
      const sentNs = /Sent at (\d+)/.exec(turnsOf(state)[earlier]?.message.text ?? "")?.[1];
      return sentNs !== undefined && msSince(BigInt(sentNs));
    });
    const { state } = await prompt(from.client, sender.chat, send);
    if (state !== "complete") {
      throw new Error(`A message was not sent: ${JSON.stringify(sender.chat.state.turns.at(-1))}`);
    }
    await chat.until(({ turns }) => turns.length > earlier);
    // Waits for the checkpoint after that turn, which the next message would otherwise queue behind.
    await to.client.request("x-hostler/changes", { channel: `${chat.uri}/changeset/session` });
    return arrival;
  });
}
