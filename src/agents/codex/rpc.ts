// JSON-RPC as Codex speaks it: a message on each line, and no `jsonrpc` member, which the libraries insist on.
import type { Readable, Writable } from "node:stream";
import type { Logger } from "pino";
import { messageOf } from "../../protocol/errors.ts";
import { AgentError } from "../agent.ts";
import type { AgentFailure } from "../events.ts";
import { lineSplitter } from "../lines.ts";
import type { AgentProcess } from "../process/supervisor.ts";
import { refusalOf } from "./failures.ts";
import type { Methods, Notification, ServerRequest } from "./wire.ts";

const INTERNAL_ERROR = -32603;

type Id = number | string;

type Incoming =
  | (Notification & { id?: undefined })
  | (ServerRequest & { id: Id })
  | { method?: undefined; id: Id; result?: unknown; error?: { message: string } };

export interface RpcHandlers {
  onNotification(notification: Notification): void;
  onRequest(request: ServerRequest): Promise<unknown>;
}

export class Rpc {
  readonly #input: Writable;
  readonly #handlers: RpcHandlers;
  readonly #pending = new Map<Id, { resolve(result: unknown): void; reject(error: Error): void }>();
  #lastId = 0;
  #gone: AgentError | undefined;

  constructor({ child, exited }: AgentProcess, handlers: RpcHandlers, log: Logger) {
    this.#input = child.stdin;
    this.#handlers = handlers;
    readLines(child.stdout, (line) => {
      try {
        this.#receive(JSON.parse(line) as Incoming);
      } catch (err) {
        // Each line stands alone, so the other chats in the process can go on.
        log.warn({ err }, "Skipped a line of Codex's output");
      }
    });
    void exited.then((failure) => this.#failAll(failure));
  }

  /** Rejects with an AgentError if Codex refuses, or exits first. */
  request<Method extends keyof Methods>(method: Method, params: Methods[Method][0]): Promise<Methods[Method][1]> {
    if (this.#gone) return Promise.reject(this.#gone);
    const id = ++this.#lastId;
    return new Promise((resolve, reject) => {
      this.#pending.set(id, { resolve, reject });
      this.#write({ id, method, params });
    });
  }

  notify(method: "initialized"): void {
    this.#write({ method });
  }

  #receive(message: Incoming): void {
    if (message.method === undefined) {
      const call = this.#pending.get(message.id);
      this.#pending.delete(message.id);
      if (message.error) call?.reject(refusalOf(message.error.message));
      else call?.resolve(message.result);
    } else if (message.id === undefined) {
      this.#handlers.onNotification(message);
    } else {
      const { id } = message;
      this.#handlers.onRequest(message).then(
        (result) => this.#write({ id, result }),
        (error: unknown) => this.#write({ id, error: { code: INTERNAL_ERROR, message: messageOf(error) } }),
      );
    }
  }

  #write(message: object): void {
    this.#input.write(`${JSON.stringify(message, wellFormed)}\n`);
  }

  #failAll({ kind, message }: AgentFailure): void {
    this.#gone = new AgentError(kind, message);
    for (const call of this.#pending.values()) call.reject(this.#gone);
    this.#pending.clear();
  }
}

/** Codex cannot parse half of a surrogate pair, and drops such a line without an answer. */
const wellFormed = (_: string, value: unknown) =>
  typeof value === "string" ? value.replaceAll(/\p{Surrogate}/gu, "\ufffd") : value;

function readLines(stream: Readable, onLine: (line: string) => void): void {
  const split = lineSplitter();
  stream.setEncoding("utf8").on("data", (piece: string) => split(piece).forEach(onLine));
}
