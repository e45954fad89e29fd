// A bare JSON-RPC socket, for tests of what the host sends and of what no well-behaved client would.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { expect, onTestFinished } from "vitest";
import WebSocket from "ws";

export const ROOT = "ahp-root://";

export class Wire {
  readonly socket: WebSocket;
  readonly clientId: string;
  /** Every frame received, in order. */
  readonly frames: any[] = [];
  #nextId = 1;
  #nextSeq = 1;

  private constructor(socket: WebSocket, clientId: string) {
    this.socket = socket;
    this.clientId = clientId;
    socket.on("message", (data) => this.frames.push(JSON.parse(String(data))));
    socket.on("error", () => {}); // `close` follows
  }

  /** It lasts as long as the running test. */
  static async open({ url, token }: { url: string; token: string }, clientId: string = randomUUID()): Promise<Wire> {
    const wire = new Wire(new WebSocket(`${url}/?tkn=${token}`), clientId);
    onTestFinished(() => wire.socket.terminate());
    await once(wire.socket, "open");
    return wire;
  }

  static async initialized(host: { url: string; token: string }, initialSubscriptions: string[] = []): Promise<Wire> {
    const wire = await Wire.open(host);
    await wire.result("initialize", { protocolVersions: ["1.0.0"], clientId: wire.clientId, initialSubscriptions });
    return wire;
  }

  get envelopes(): any[] {
    return this.frames.filter(({ method }) => method === "action").map(({ params }) => params);
  }

  actionsOn(channel: string): any[] {
    return this.envelopes.filter((envelope) => envelope.channel === channel).map(({ action }) => action);
  }

  send(frame: object): void {
    this.socket.send(JSON.stringify({ jsonrpc: "2.0", ...frame }));
  }

  /** Resolves with the whole response. */
  call(method: string, params: object = {}): Promise<any> {
    const id = this.#nextId++;
    this.send({ id, method, params: { channel: ROOT, ...params } });
    return this.frame((frame) => frame.id === id);
  }

  async result(method: string, params?: object): Promise<any> {
    const { result, error } = await this.call(method, params);
    expect(error).toBeUndefined();
    return result;
  }

  async state(channel: string, params?: object): Promise<any> {
    return (await this.result("subscribe", { channel, ...params })).snapshot.state;
  }

  /** Resolves with the echo or the rejection. */
  async dispatch(channel: string, action: unknown): Promise<any> {
    const clientSeq = this.#nextSeq++;
    this.send({ method: "dispatchAction", params: { channel, clientSeq, action } });
    const isEcho = ({ params }: any) =>
      params?.origin?.clientId === this.clientId && params.origin.clientSeq === clientSeq;
    return (await this.frame(isEcho)).params;
  }

  /** Resolves once all that was sent before it has been handled, and all that the host had sent has arrived. */
  async settled(): Promise<void> {
    await this.result("listSessions", { limit: 1 });
  }

  async action(matches: (action: any) => unknown): Promise<any> {
    return (await this.frame(({ method, params }) => method === "action" && matches(params.action))).params.action;
  }

  async frame(matches: (frame: any) => unknown): Promise<any> {
    for (let next = 0; ; next++) {
      if (next === this.frames.length) await once(this.socket, "message");
      if (matches(this.frames[next])) return this.frames[next];
    }
  }
}

export const userTurn = (text: string, turnId: string = randomUUID()) => ({
  type: "chat/turnStarted",
  turnId,
  startedAt: new Date().toISOString(),
  message: { text, origin: { kind: "user" } },
});
