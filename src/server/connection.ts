import { isUtf8 } from "node:buffer";
import type { Duplex } from "node:stream";
import type { WebSocket } from "ws";
import { dispatch } from "../host/dispatch/dispatch.ts";
import { ErrorCode, ProtocolError } from "../protocol/errors.ts";
import { MAX_FRAME_BYTES, MAX_JSON_VALUES, MAX_UNREAD_BYTES, REQUEST_RATE } from "../protocol/limits.ts";
import { isMethod, parseDispatch, parseParams } from "../protocol/schemas/index.ts";
import type { Principal } from "./access.ts";
import type { Clients, Peer } from "./clients.ts";
import { errorFrame, type Frame, hasTooManyValues, parseFrame, type RequestId, resultFrame } from "./frames.ts";
import type { Guest } from "./gate.ts";
import type { Services } from "./methods/handlers.ts";
import { callMethod, SLOW_METHODS } from "./methods/index.ts";
import { RateLimit } from "./rate-limit.ts";

/** Past this many calls, or a full frame's worth of them, the socket is not read until they have been worked off. */
const MAX_BACKLOG = 256;
const TOO_FAST = `Too many requests: a connection may send ${REQUEST_RATE.burst} at once, and then ${REQUEST_RATE.perSecond} a second.`;
const POLICY_VIOLATION = 1008;

type Call = Extract<Frame, { kind: "call" }>;

/** One WebSocket. Its messages are handled in order, except that nothing delays a ping. */
export class Connection implements Guest {
  readonly principal: Principal;
  readonly #socket: WebSocket;
  readonly #stream: Duplex;
  /** As the client dialled it. */
  readonly #address: string;
  readonly #services: Services;
  readonly #clients: Clients;
  readonly #backlog: Call[] = [];
  #backlogLength = 0;
  #slowCalls = 0;
  readonly #rate = new RateLimit(REQUEST_RATE);
  #isWorking = false;
  #isExpelled = false;
  /** Absent until the handshake. */
  #peer: Peer | undefined;
  /** A large answer is no sign of a stalled reader, so it does not count towards the bound. */
  #unsentAnswerBytes = 0;

  constructor(
    socket: WebSocket,
    caller: { address: string; principal: Principal; stream: Duplex },
    services: Services,
    clients: Clients,
  ) {
    this.#socket = socket;
    this.#stream = caller.stream;
    this.#address = caller.address;
    this.principal = caller.principal;
    this.#services = services;
    this.#clients = clients;
    socket.on("message", (data: Buffer) => this.#receive(data));
    socket.on("error", (error) => services.host.log.debug({ err: error }, "a connection broke"));
    socket.on("close", () => this.#peer && clients.disconnect(this.#peer));
  }

  push(frame: Buffer): void {
    if (this.#socket.readyState !== this.#socket.OPEN) return;
    // The frames of one commit leave in one write.
    if (this.#stream.writableCorked === 0) {
      this.#stream.cork();
      process.nextTick(() => this.#stream.uncork());
    }
    const unread = this.#socket.bufferedAmount - this.#unsentAnswerBytes;
    if (unread <= MAX_UNREAD_BYTES) return this.#socket.send(frame, { binary: false });
    this.#services.host.log.warn({ limitBytes: MAX_UNREAD_BYTES }, "a client was dropped for not reading");
    this.drop();
  }

  unreadBytes(): number {
    return this.#socket.bufferedAmount;
  }

  drop(): void {
    this.#stream.uncork();
    this.#socket.terminate();
  }

  /** Nothing more that it has sent is handled. The answer to the request that caused this still goes out. */
  expel(reason: string): void {
    this.#services.host.log.warn({ reason }, "a connection was closed");
    this.#isExpelled = true;
    this.#backlog.length = 0;
    if (this.#peer) this.#clients.disconnect(this.#peer);
    setImmediate(() => this.#socket.close(POLICY_VIOLATION, reason));
  }

  #receive(data: Buffer): void {
    if (this.#isExpelled) return;
    // `ws` checks only text frames, and decoding a binary one would silently change it.
    if (!isUtf8(data)) return this.expel("A frame must be UTF-8.");
    const text = data.toString();
    if (hasTooManyValues(text)) return this.expel(`A frame holds at most ${MAX_JSON_VALUES} JSON values.`);
    const frame = parseFrame(text);
    if (!this.#rate.take()) return this.#refuseHaste(frame);
    if (frame.kind === "broken") return this.push(Buffer.from(errorFrame(frame.id, frame.error)));
    if (frame.kind === "response") return; // the host has asked nothing
    if (frame.method === "ping" && frame.id !== undefined) return this.push(Buffer.from(resultFrame(frame.id, null)));
    this.#backlogLength += text.length;
    if (this.#backlog.push(frame) >= MAX_BACKLOG || this.#backlogLength >= MAX_FRAME_BYTES) this.#socket.pause();
    if (!this.#isWorking) void this.#work();
  }

  /** Only a request can be told no. A client sends its unanswered actions again when it reconnects. */
  #refuseHaste(frame: Frame): void {
    if (frame.kind !== "call" || frame.id === undefined) return this.expel(TOO_FAST);
    this.push(Buffer.from(errorFrame(frame.id, new ProtocolError(ErrorCode.invalidRequest, TOO_FAST))));
  }

  async #work(): Promise<void> {
    this.#isWorking = true;
    for (let call = this.#backlog.shift(); call && !this.#services.isClosing(); call = this.#backlog.shift()) {
      const relayed = this.#relay(call);
      const handled = this.#handle(call, relayed);
      // A client may use a chat as soon as it has asked for it.
      const isSlow = relayed ? call.method !== "createChat" : SLOW_METHODS.has(call.method);
      if (isSlow && this.#slowCalls < MAX_BACKLOG) {
        this.#slowCalls++;
        void handled.finally(() => this.#slowCalls--);
      } else await handled;
    }
    this.#backlogLength = 0;
    this.#isWorking = false;
    this.#socket.resume();
  }

  /** The answer of another machine, if the request names something of one. */
  #relay({ id, method, params }: Call): Promise<unknown> | undefined {
    const relay = this.#services.host.fleet?.relay;
    if (!relay || !this.#peer || id === undefined) return undefined;
    try {
      return relay.forward(this.#peer, method, params, (changed) => this.#request(method, changed));
    } catch (error) {
      return Promise.reject(error);
    }
  }

  /** An answer that needs no waiting is sent in the same tick, so no action can slip in ahead of a snapshot. */
  async #handle({ id, method, params }: Call, relayed?: Promise<unknown>): Promise<void> {
    let answered: Promise<void>;
    try {
      if (id === undefined) return await this.#notified(method, params);
      const fetching = this.#services.host.fleet?.relay.prepare(method, params);
      if (fetching) await fetching;
      if (fetching && this.#socket.readyState !== this.#socket.OPEN) return;
      const result = relayed ?? this.#request(method, params);
      answered = this.#answer(resultFrame(id, result instanceof Promise ? await result : result));
    } catch (error) {
      answered = this.#fail(id, method, error);
    }
    // To await it here would keep the result and its JSON in the heap for as long as the client takes to read them.
    return answered;
  }

  #request(method: string, params: unknown): unknown {
    if (!isMethod(method) || method === "ping") {
      throw new ProtocolError(ErrorCode.methodNotFound, `There is no method ${method}.`);
    }
    if (method !== "initialize" && method !== "reconnect") {
      if (!this.#peer) throw new ProtocolError(ErrorCode.invalidRequest, "Send initialize first.");
      return callMethod(method, params, {
        ...this.#services,
        clients: this.#clients,
        peer: this.#peer,
        principal: this.principal,
      });
    }
    if (this.#peer) throw new ProtocolError(ErrorCode.invalidRequest, "This connection is already initialized.");
    const { peer, result } =
      method === "initialize"
        ? this.#clients.initialize(this, this.#address, parseParams(method, params))
        : this.#clients.reconnect(this, parseParams(method, params));
    this.#peer = peer;
    return result;
  }

  async #notified(method: string, params: unknown): Promise<void> {
    const peer = this.#peer;
    if (peer && method === "dispatchAction") await dispatch(this.#services.host, peer, parseDispatch(params));
    if (peer && method === "unsubscribe") this.#clients.unsubscribe(peer, parseParams("subscribe", params).channel);
  }

  async #fail(id: RequestId | undefined, method: string, error: unknown): Promise<void> {
    const isExpected = error instanceof ProtocolError;
    if (!isExpected) this.#services.host.log.error({ err: error, method }, "a request failed");
    if (id === undefined) return;
    const wireError = isExpected
      ? error
      : new ProtocolError(ErrorCode.internal, `The host could not answer ${method}. Its log says why.`);
    await this.#answer(errorFrame(id, wireError));
    if (wireError.code === ErrorCode.unsupportedProtocolVersion) this.#socket.close(POLICY_VIOLATION);
  }

  /** Resolves when the next request may be answered: at once, unless answers are piling up unread. */
  #answer(text: string): Promise<void> {
    const frame = Buffer.from(text);
    this.#unsentAnswerBytes += frame.length;
    return new Promise((resolve) => {
      this.#socket.send(frame, { binary: false }, () => {
        this.#unsentAnswerBytes -= frame.length;
        resolve();
      });
      if (this.#unsentAnswerBytes <= MAX_UNREAD_BYTES) resolve();
    });
  }
}
