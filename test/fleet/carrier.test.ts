// The carrier by itself, on a real server, with a bare store and ledger for each machine.
import { subscribe, unsubscribe } from "node:diagnostics_channel";
import { readFileSync } from "node:fs";
import type { Socket } from "node:net";
import { setImmediate } from "node:timers/promises";
import { connect, nkeyAuthenticator } from "@nats-io/transport-node";
import { afterEach, beforeEach, expect, onTestFinished, test, vi } from "vitest";
import * as z from "zod";
import type { Carrier } from "../../src/fleet/carrier/carrier.ts";
import { MAX_MESSAGE_BYTES, openLine } from "../../src/fleet/carrier/line.ts";
import { invalid } from "../../src/protocol/errors.ts";
import type { Store } from "../../src/store/store.ts";
import { bareCarrier } from "../support/fleet/bare-carrier.ts";
import { NatsServer } from "../support/fleet/nats-server.ts";

const NOTE = { name: "note", body: z.string() };
const ECHO = { name: "echo", body: z.string(), result: z.string() };

let server: NatsServer;
let carriers: Carrier[];
beforeEach(async () => {
  server = await NatsServer.start(["a", "b", "c"]);
  carriers = [];
});
afterEach(async () => {
  await Promise.all(carriers.map((carrier) => carrier.close()));
  await server.close();
});

async function machine(name: string, store?: Store, own?: Map<string, unknown>) {
  const carrier = bareCarrier(server, name, store, own);
  const [notes, returned]: string[][] = [[], []];
  carrier.mail.on(NOTE, {
    receive(note, from) {
      if (note.startsWith("unwelcome")) throw invalid("Not here.");
      notes.push(`${from}: ${note}`);
    },
    returned: (note, by, reason) => returned.push(`${by}: ${note}: ${reason}`),
  });
  carrier.live.answer(ECHO, (text, from) => (text ? `${from}: ${text}` : Promise.reject(invalid("Say something."))));
  carriers.push(carrier);
  await carrier.connect();
  await expect.poll(() => carrier.problem).toBeUndefined();
  const meets = (other: string) => expect.poll(() => carrier.presence.isReachable(other)).toBe(true);
  return Object.assign(carrier, { notes, returned, meets });
}

test("a call of any size is answered, and a refusal or an absence says so", async () => {
  const [a, b] = [await machine("a"), await machine("b")];
  await a.meets("b");
  const long = "é\0😀".repeat(400_000);
  expect((await a.live.call("b", ECHO, long)) === `a: ${long}`).toBe(true);
  await expect(a.live.call("b", ECHO, "")).rejects.toThrow("Say something.");
  await b.close();
  await expect(a.live.call("b", ECHO, "Hello")).rejects.toThrow("b is unreachable");
  expect(server.log).not.toContain("Violation");
});

test("the largest letter can be refused, and holds up none behind it", async () => {
  const [a, b] = [await machine("a"), await machine("b")];
  const largest = "unwelcome".padEnd(MAX_MESSAGE_BYTES - 2, ".");
  expect(() => a.mail.post("b", NOTE, `${largest}.`)).toThrow("That is more than");
  for (const note of [largest, "Next"]) a.mail.post("b", NOTE, note);
  await expect.poll(() => b.notes).toEqual(["a: Next"]);
  await expect.poll(() => a.returned.map((each) => each.slice(-9))).toEqual(["Not here."]);
});

test("letters arrive once and in order, though the server loses its store and the receiver restarts", async () => {
  const a = await machine("a");
  const notes = Array.from({ length: 900 }, (_, index) => String(index));
  for (const note of notes.slice(0, 600)) a.mail.post("b", NOTE, note);
  await server.kill({ amnesia: true });
  await server.restart({ keepsPort: true });
  const b = await machine("b");
  await expect.poll(() => b.notes.length).toBeGreaterThan(0);
  await b.close();
  for (const note of notes.slice(600)) a.mail.post("b", NOTE, note);
  const again = await machine("b", b.store);

  await expect.poll(() => a.store.letters.count("b")).toBe(0);
  expect([...b.notes, ...again.notes]).toEqual(notes.map((note) => `a: ${note}`));
});

test("a letter waits at the server for a receiver that is never there with its sender", async () => {
  const [a, c] = [await machine("a"), await machine("c")];
  a.mail.post("b", NOTE, "Later");
  a.mail.post("c", NOTE, "So the server has the first");
  await expect.poll(() => c.notes).toHaveLength(1);
  await a.close();
  const b = await machine("b");
  await expect.poll(() => b.notes).toEqual(["a: Later"]);
});

test("a refused letter goes back, and holds up no other", async () => {
  const [a, b] = [await machine("a"), await machine("b")];
  for (const note of ["unwelcome", "welcome"]) a.mail.post("b", NOTE, note);
  await expect.poll(() => [a.returned, b.notes]).toEqual([["b: unwelcome: Not here."], ["a: welcome"]]);
});

test("a line that is written to and closed just as the server hangs up raises no uncaught error", async () => {
  const sockets: Socket[] = [];
  const note = ({ socket }: any) => sockets.push(socket);
  subscribe("net.client.socket", note);
  onTestFinished(() => void unsubscribe("net.client.socket", note));
  const { nats, closed } = await openLine({ url: server.url, machine: "a", credsFile: server.credsOf("a") });
  const uncaught = vi.fn();
  process.on("uncaughtException", uncaught);
  onTestFinished(() => void process.off("uncaughtException", uncaught));

  // Node ends its own half in the tick after this event.
  sockets[0].once("end", () =>
    queueMicrotask(() => {
      nats.publish("hostler.a.beat");
      queueMicrotask(() => void nats.close());
    }),
  );
  await nats.flush();
  await server.kill();

  await closed;
  await setImmediate();
  expect(uncaught).not.toHaveBeenCalled();
});

test("the board is mended after its owner's absence", async () => {
  const b = await machine("b");
  const a = await machine("a", undefined, new Map(Object.entries({ kept: 1, dropped: 2 })));
  await expect.poll(() => Object.fromEntries(b.seen)).toEqual({ "a.kept": 1, "a.dropped": 2 });
  await a.close();
  await machine("a", a.store, new Map(Object.entries({ kept: 1, added: 3 })));
  await expect.poll(() => Object.fromEntries(b.seen)).toEqual({ "a.kept": 1, "a.added": 3 });
});

test("the server lets no host write as another, or read another's messages", async () => {
  const nats = await connect({
    servers: server.url,
    authenticator: nkeyAuthenticator(readFileSync(server.credsOf("c")).subarray(0, -1)),
  });
  const written = [
    "hostler.a.mail.b",
    "hostler.a.live.b",
    "hostler.a.beat",
    "$KV.hostler.a.card",
    "$JS.API.CONSUMER.MSG.NEXT.hostler-mail.b",
    "$JS.API.STREAM.DELETE.hostler-mail",
  ];
  const read = ["hostler.a.mail.b", "hostler.a.live.b", "_INBOX_a.>"];
  for (const subject of written) nats.publish(subject);
  for (const subject of read) nats.subscribe(subject);
  await nats.flush();
  await nats.close();
  const violations = (kind: string) =>
    Array.from(server.log.matchAll(RegExp(`${kind} Violation.*Subject "(.+?)"`, "g")), ([, subject]) => subject);
  await expect.poll(() => [violations("Publish"), violations("Subscription")]).toEqual([written, read]);
});
