// One connection to the NATS server, from its opening until it breaks. The carrier then opens another.
import { randomUUID } from "node:crypto";
import { readFile } from "node:fs/promises";
import { Socket } from "node:net";
import { type JetStreamClient, jetstream, jetstreamManager, type StreamConfig } from "@nats-io/jetstream";
import { type KV, Kvm } from "@nats-io/kv";
import { connect, credsAuthenticator, type NatsConnection, nkeyAuthenticator } from "@nats-io/transport-node";
import { fieldsOf } from "../../protocol/json.ts";
import { BOARD_BUCKET, MAIL_STREAM, subjects } from "./names.ts";

/** A letter or a card is one NATS message, and the server's default limit is 1 MiB. */
export const MAX_MESSAGE_BYTES = 900_000;
const PING_MS = 3000;
const CONNECT_MS = 5000;
/** A sender keeps each letter until it is confirmed, so the server need not keep one for long. */
const MAIL_AGE_NANOS = 7 * 24 * 3600 * 1e9;

export interface Address {
  url: string;
  machine: string;
  /** A NATS credentials file, or one that holds only an NKey seed. */
  credsFile?: string;
  /** The certificate of the authority that signed the server's. */
  caFile?: string;
}

export interface Line {
  /** Tells the other hosts that what was on its way before may have been lost. */
  id: string;
  machine: string;
  nats: NatsConnection;
  js: JetStreamClient;
  board: KV;
  /** Ends the line for a fault that a new one may mend. */
  fail: (error: unknown) => void;
  /** Resolves with the reason, once it is closed. */
  closed: Promise<unknown>;
}

export async function openLine({ url, machine, credsFile, caFile }: Address): Promise<Line> {
  // Without `host`, the client checks the certificate of a server with a numeric address against "localhost".
  const tls = { caFile, host: new URL(url).hostname.replaceAll(/[[\]]/g, "") };
  const nats = await connect({
    servers: url,
    name: machine,
    authenticator: credsFile === undefined ? undefined : authenticatorIn(await readFile(credsFile, "utf8")),
    // The client itself pays no heed to the scheme.
    tls: caFile !== undefined || url.startsWith("tls:") ? tls : undefined,
    inboxPrefix: subjects.inbox(machine),
    reconnect: false,
    timeout: CONNECT_MS,
    pingInterval: PING_MS,
  });
  destroyAtEnd(nats);
  let reason: unknown;
  const fail = (error: unknown) => {
    reason ??= error;
    void nats.close();
  };
  try {
    const closed = nats.closed().then((error) => reason ?? error);
    return { id: randomUUID(), machine, nats, js: jetstream(nats), board: await prepare(nats, machine), fail, closed };
  } catch (error) {
    await nats.close();
    throw error;
  }
}

/**
 * The client may write to a socket that the server has ended and then, in closing, drop its listeners, so the error would
 * go uncaught. It has no option or hook for its socket, and if this finds none, a test of the carrier fails.
 */
function destroyAtEnd(nats: NatsConnection): void {
  const { socket } = fieldsOf(fieldsOf(fieldsOf(nats).protocol).transport);
  if (socket instanceof Socket) socket.prependOnceListener("end", () => socket.destroy());
}

function authenticatorIn(text: string) {
  const bytes = Buffer.from(text.trim());
  return text.includes("BEGIN NATS USER JWT") ? credsAuthenticator(bytes) : nkeyAuthenticator(bytes);
}

/** Whichever host comes first makes the streams. Making one again, as it is, changes nothing. */
async function prepare(nats: NatsConnection, machine: string): Promise<KV> {
  const { streams, consumers } = await jetstreamManager(nats);
  const mail = await streams.add({
    name: MAIL_STREAM,
    subjects: [subjects.mail("*", "*")],
    retention: "workqueue",
    max_age: MAIL_AGE_NANOS,
  });
  await consumers.add(MAIL_STREAM, {
    name: machine,
    durable_name: machine,
    filter_subject: subjects.mail("*", machine),
    ack_policy: "explicit",
  });
  const board = await new Kvm(nats).create(BOARD_BUCKET, { allow_direct: false });
  for (const { config } of [mail, (await board.status()).streamInfo]) refuseForwarding(config);
  return board;
}

/** The server would then write under hosts' names, on behalf of whoever made the stream. */
function refuseForwarding({ name, republish, sources, mirror }: StreamConfig): void {
  if (republish ?? sources ?? mirror) {
    throw new Error(`The stream ${name} copies messages from or to others. Delete it.`);
  }
}
