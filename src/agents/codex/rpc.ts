// JSON-RPC as Codex speaks it: a message on each line, and no `jsonrpc` member, which the libraries insist on.
import type { Writable } from "node:stream";
import { setTimeout } from "node:timers/promises";
import type { Logger } from "pino";
import { messageOf } from "../../protocol/errors.ts";
import { AgentError } from "../agent.ts";
import type { AgentFailure } from "../events.ts";
import { readLines } from "../lines.ts";
import type { AgentProcess } from "../process/supervisor.ts";
import { refusalOf } from "./failures.ts";
import type { Methods, Notification, ServerRequest } from "./wire.ts";

const INTERNAL_ERROR = -32603;
/** Codex's queue of requests was full, so it has not acted on this one. */
const OVERLOADED = -32001;
const RETRY_DELAYS_MS = [50, 100, 200, 400, 800, 1600, 3200];

type Id = number | string;

interface Answer {
  method?: undefined;
  id: Id;
  result?: unknown;
  error?: { code?: number; message: string };
}

type Incoming = (Notification & { id?: undefined }) | (ServerRequest & { id: Id }) | Answer;

export interface RpcHandlers {
  onNotification(notification: Notification): void;
  onRequest(request: ServerRequest): Promise<unknown>;
}

export class Rpc {
  readonly #input: Writable;
  readonly #handlers: RpcHandlers;
  readonly #pending = new Map<Id, { resolve(answer: Answer): void; reject(error: Error): void }>();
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
  async request<Method extends keyof Methods>(method: Method, params: Methods[Method][0]): Promise<Methods[Method][1]> {
    let answer = await this.#ask(method, params);
    for (const delayMs of RETRY_DELAYS_MS) {
      if (answer.error?.code !== OVERLOADED) break;
      // At random, so that those refused together do not come back together.
      await setTimeout(delayMs * (1 + Math.random()));
      answer = await this.#ask(method, params);
    }
    if (answer.error) throw refusalOf(answer.error.message);
    return answer.result;
  }

  notify(method: "initialized"): void {
    this.#write({ method });
  }

  #ask(method: string, params: unknown): Promise<Answer> {
    if (this.#gone) return Promise.reject(this.#gone);
    const id = ++this.#lastId;
    return new Promise((resolve, reject) => {
      this.#pending.set(id, { resolve, reject });
      this.#write({ id, method, params });
    });
  }

  #receive(message: Incoming): void {
    if (message.method === undefined) {
      this.#pending.get(message.id)?.resolve(message);
      this.#pending.delete(message.id);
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
