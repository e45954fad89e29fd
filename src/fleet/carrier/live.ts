// Messages between two hosts that are both there: in order and of any size, but not stored.
import { headers, type Msg } from "@nats-io/transport-node";
import type { Logger } from "pino";
import * as z from "zod";
import { type Clock, within } from "../../host/clock.ts";
import { type Deferred, deferred } from "../../host/deferred.ts";
import { ErrorCode, ProtocolError } from "../../protocol/errors.ts";
import { fieldsOf } from "../../protocol/json.ts";
import { parseWith } from "../../protocol/schemas/parse.ts";
import { MEGABYTE } from "../../protocol/sizes.ts";
import { parseJson } from "./json.ts";
import type { Line } from "./line.ts";
import { senderOf, subjects } from "./names.ts";
import type { Presence } from "./presence.ts";

/** Under the server's default limit of 1 MiB. */
const PIECE_BYTES = MEGABYTE / 2;
/** Under the 64 MiB that the server holds for a reader before it drops it. */
export const MAX_LIVE_BYTES = 48 * MEGABYTE;
const CALL_MS = 30_000;

/** A kind of message, and how its receiver checks the body. */
export interface Kind<Body> {
  name: string;
  body: z.ZodType<Body>;
}

/** A kind of message that is answered. */
export interface CallKind<Body, Result> extends Kind<Body> {
  result: z.ZodType<Result>;
}

const ANSWER = {
  name: "answer",
  body: z.object({
    id: z.int(),
    result: z.unknown().optional(),
    error: z.object({ code: z.int(), message: z.string() }).optional(),
  }),
};
type Answer = z.infer<typeof ANSWER.body>;

export const unreachable = (machine: string): ProtocolError =>
  new ProtocolError(ErrorCode.conflict, `The machine ${machine} is unreachable. \`hostler fleet ls\` shows the fleet.`);

export class Live {
  readonly #presence: Presence;
  readonly #clock: Clock;
  readonly #log: Logger;
  readonly #handlers = new Map<string, (body: unknown, from: string) => unknown>();
  readonly #calls = new Map<number, { to: string; answer: Deferred<Answer | undefined> }>();
  /** Pieces are numbered for each pair of hosts, so that a loss shows. */
  readonly #sent = new Map<string, number>();
  readonly #incoming = new Map<string, { seq: number; pieces: Uint8Array[] }>();
  #line: Line | undefined;
  #lastCall = 0;

  constructor(presence: Presence, clock: Clock, log: Logger) {
    this.#presence = presence;
    this.#clock = clock;
    this.#log = log;
    this.hear(ANSWER, (answer, from) => {
      const call = this.#calls.get(answer.id);
      if (call?.to === from) call.answer.resolve(answer);
    });
    presence.onChange((machine, isReachable) => {
      if (isReachable) return;
      this.#incoming.delete(machine);
      for (const { to, answer } of this.#calls.values()) if (to === machine) answer.resolve(undefined);
    });
  }

  attach(line: Line): void {
    this.#line = line;
    this.#sent.clear();
    line.nats.subscribe(subjects.live("*", line.machine), {
      callback: (error, message) => (error ? line.fail(error) : this.#receivePiece(message)),
    });
  }

  /** It is lost if either host is away. */
  tell<Body>(to: string, { name }: Kind<Body>, body: Body): void {
    this.#send(to, { kind: name, body });
  }

  hear<Body>(kind: Kind<Body>, handler: (body: Body, from: string) => unknown): void {
    this.#handlers.set(kind.name, (body, from) =>
      handler(
        parseWith(() => kind.body, body, `${kind.name} from ${from}`),
        from,
      ),
    );
  }

  /** A `ProtocolError` that the handler throws reaches the caller. */
  answer<Body, Result>(kind: CallKind<Body, Result>, handler: (body: Body, from: string) => Result | Promise<Result>) {
    this.hear(kind, handler);
  }

  async call<Body, Result>(to: string, kind: CallKind<Body, Result>, body: Body, timeoutMs = CALL_MS): Promise<Result> {
    if (!this.#presence.isReachable(to)) throw unreachable(to);
    const id = ++this.#lastCall;
    const answer = deferred<Answer | undefined>();
    this.#send(to, { kind: kind.name, body, id });
    this.#calls.set(id, { to, answer });
    const answered = await within(this.#clock, timeoutMs, answer.promise, () => undefined);
    this.#calls.delete(id);
    if (!answered) throw unreachable(to);
    if (answered.error) throw new ProtocolError(answered.error.code, answered.error.message);
    return parseWith(() => kind.result, answered.result, `answer from ${to}`);
  }

  #send(to: string, message: object): void {
    const line = this.#line;
    if (!line || line.nats.isClosed()) return;
    const data = Buffer.from(JSON.stringify(message));
    if (data.length > MAX_LIVE_BYTES) {
      const message = `That is more than the ${MAX_LIVE_BYTES / MEGABYTE} MB that may pass between machines at once.`;
      throw new ProtocolError(ErrorCode.invalidParams, message);
    }
    for (let start = 0; start < data.length; start += PIECE_BYTES) {
      const seq = (this.#sent.get(to) ?? 0) + 1;
      const head = headers();
      head.set("piece", `${line.id} ${seq} ${start + PIECE_BYTES < data.length ? "more" : "last"}`);
      this.#sent.set(to, seq);
      line.nats.publish(subjects.live(line.machine, to), data.subarray(start, start + PIECE_BYTES), { headers: head });
    }
  }

  #receivePiece({ subject, headers: head, data }: Msg): void {
    const from = senderOf(subject);
    const [line = "", seq, place] = head?.get("piece").split(" ") ?? [];
    this.#presence.heard(from, line);
    const earlier = this.#incoming.get(from);
    const pieces = [...(earlier?.pieces ?? []), data];
    if ((earlier && earlier.seq + 1 !== Number(seq)) || pieces.length > MAX_LIVE_BYTES / PIECE_BYTES) {
      return this.#presence.lose(from);
    }
    this.#incoming.set(from, { seq: Number(seq), pieces: place === "more" ? pieces : [] });
    if (place !== "more") void this.#handle(from, parseJson(Buffer.concat(pieces)));
  }

  async #handle(from: string, message: unknown): Promise<void> {
    const { kind, body, id } = fieldsOf(message);
    try {
      const handler = this.#handlers.get(String(kind));
      if (!handler) throw new ProtocolError(ErrorCode.methodNotFound, "That machine runs another version of Hostler.");
      const result = await handler(body, from);
      if (typeof id === "number") this.tell(from, ANSWER, { id, result });
    } catch (error) {
      const isRefusal = error instanceof ProtocolError;
      if (!isRefusal || id === undefined) this.#log.warn({ err: error, machine: from }, "a live message failed");
      const { code, message } = isRefusal
        ? error
        : { code: ErrorCode.internal, message: `It failed on ${this.#line?.machine}, whose log says why.` };
      if (typeof id === "number") this.tell(from, ANSWER, { id, error: { code, message } });
    }
  }
}
