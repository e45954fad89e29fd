// JSON-RPC over one socket, for as long as that socket lasts.
import { openSocket } from "#socket";
import { ErrorCode, ProtocolError } from "../protocol/errors.ts";
import { ROOT_CHANNEL } from "../protocol/identity.ts";
import type { Method, ParamsOf, ResultOf } from "../protocol/messages.ts";
import { ConnectionError } from "./errors.ts";
import type { Socket } from "./socket.ts";

export type RequestParams<M extends Method> = ParamsOf<M> & { channel?: string };

interface Frame {
  id?: number;
  method?: string;
  params?: unknown;
  result?: unknown;
  error?: { code: number; message: string; data?: unknown };
}

interface LinkOptions {
  url: URL;
  token: string | undefined;
  pingIntervalMs: number;
  onNotification(method: string, params: unknown): void;
  onClose(error: ConnectionError): void;
}

/** How many intervals may pass with nothing heard before the link counts as dead. */
const MAX_SILENT_INTERVALS = 3;

export class Link {
  readonly #options: LinkOptions;
  readonly #socket: Socket;
  readonly #pending = new Map<number, { resolve(result: unknown): void; reject(error: unknown): void }>();
  readonly #watchdog: ReturnType<typeof setInterval>;
  /** The frames sent before the socket opened. */
  #backlog: string[] | undefined = [];
  #failure: ConnectionError | undefined;
  #nextId = 1;
  #silentIntervals = 0;

  constructor(options: LinkOptions) {
    this.#options = options;
    this.#socket = openSocket(options.url, options.token, {
      onOpen: () => {
        for (const text of this.#backlog ?? []) this.#socket.send(text);
        this.#backlog = undefined;
      },
      onMessage: (text) => this.#receive(text),
      onClose: (error) => this.close(error),
    });
    this.#watchdog = setInterval(() => this.#checkAlive(), options.pingIntervalMs);
  }

  /** `onResult` runs before the next frame is read, which a promise cannot promise: a snapshot must precede its actions. */
  request<M extends Method>(
    method: M,
    params: RequestParams<M>,
    onResult?: (result: ResultOf<M>) => void,
  ): Promise<ResultOf<M>> {
    return new Promise((resolve, reject) => {
      if (this.#failure) throw this.#failure;
      const id = this.#nextId++;
      this.#send({ id, method, params: { ...params, channel: params.channel ?? ROOT_CHANNEL } });
      this.#pending.set(id, {
        resolve(result: ResultOf<M>) {
          onResult?.(result);
          resolve(result);
        },
        reject,
      });
    });
  }

  notify(method: string, params: object): void {
    this.#send({ method, params });
  }

  close(error: ConnectionError): void {
    if (this.#failure) return;
    this.#failure = error;
    clearInterval(this.#watchdog);
    this.#socket.close();
    for (const request of this.#pending.values()) request.reject(error);
    this.#pending.clear();
    this.#options.onClose(error);
  }

  #send(frame: Frame): void {
    if (this.#failure) return;
    const text = JSON.stringify({ jsonrpc: "2.0", ...frame });
    if (this.#backlog) this.#backlog.push(text);
    else this.#socket.send(text);
  }

  #receive(text: string): void {
    if (this.#failure) return;
    this.#silentIntervals = 0;
    try {
      this.#handle(JSON.parse(text));
    } catch (cause) {
      this.close(new ConnectionError(`${this.#options.url.origin} sent something that is not AHP.`, { cause }));
    }
  }

  #handle({ id, method, params, result, error }: Frame): void {
    if (id === undefined) {
      if (method) this.#options.onNotification(method, params);
    } else if (method) {
      this.#send({ id, error: { code: ErrorCode.methodNotFound, message: `This client does not serve ${method}.` } });
    } else {
      const request = this.#pending.get(id);
      if (error) request?.reject(new ProtocolError(error.code, error.message, error.data));
      else request?.resolve(result);
      this.#pending.delete(id);
    }
  }

  #checkAlive(): void {
    if (++this.#silentIntervals > MAX_SILENT_INTERVALS) {
      this.close(new ConnectionError(`The host at ${this.#options.url.origin} does not answer.`));
    } else if (!this.#backlog) {
      // Any frame proves the link alive, so nobody waits for this answer.
      this.#send({ id: this.#nextId++, method: "ping", params: { channel: ROOT_CHANNEL } });
    }
  }
}
