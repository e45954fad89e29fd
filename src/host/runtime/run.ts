import type { AgentFailure } from "../../agents/events.ts";
import type { TaskId } from "../../protocol/identity.ts";
import type { Chat } from "../../store/records.ts";
import { deferred, type Deferred } from "../deferred.ts";
import type { Host } from "../host.ts";
import { runningTurn } from "../turns.ts";
import { ReplyWriter } from "./reply-writer.ts";

export interface RuntimeEnd {
  failure?: AgentFailure;
  checkpoint?: string;
}

/** One go at a turn on the runtime's side. After a cancel it outlasts the turn, until the runtime has stopped too. */
export class Run {
  readonly turnId: string;
  readonly task: TaskId;
  readonly writer: ReplyWriter;
  /** An earlier run has done part of the turn. */
  readonly isContinued: boolean;
  /** The runtime has been given the prompt, or began the turn by itself. */
  isSent = false;
  /** Present until the turn may change files. It never rejects. */
  preparing: Promise<void> | undefined;
  /** The runtime has taken the prompt, or given some other sign of life. */
  started: Deferred<void> = deferred();
  ended: Deferred<RuntimeEnd> = deferred();
  /** The turn has ended in the host's state, so nothing more of it is shown. */
  readonly over: Deferred<void> = deferred();
  lastEventMs: number;
  /** `unpriced` if any of it came without a cost. */
  usage: "none" | "unpriced" | "priced" = "none";
  refusedSteering = false;
  readonly #abort = new AbortController();

  constructor(host: Host, chat: Chat) {
    const { turn, cause } = runningTurn(chat);
    this.turnId = turn.id;
    this.task = cause.task;
    this.writer = new ReplyWriter(host, chat);
    this.isContinued = turn.responseParts.some(({ kind }) => kind === "markdown" || kind === "toolCall");
    this.lastEventMs = host.clock.awakeMs();
  }

  /** Aborted once it is over. */
  get signal(): AbortSignal {
    return this.#abort.signal;
  }

  get isOver(): boolean {
    return this.signal.aborted;
  }

  stop(): void {
    this.writer.close();
    this.#abort.abort();
    this.over.resolve();
  }

  /** For sending the prompt again, on another conversation. */
  rewind(): void {
    this.isSent = false;
    this.started = deferred();
    this.ended = deferred();
  }
}
