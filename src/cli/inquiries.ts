// Brings the confirmations and questions of all a task's chats before the person, one at a time.
import { oneLine } from "../client/harmless.ts";
import {
  type Client,
  isConfirmation,
  isQuestion,
  ProtocolError,
  RejectionError,
  type Subscription,
  type TaskInfo,
} from "../client/index.ts";
import { shortId } from "../protocol/identity.ts";
import type { HostOptions } from "./connection.ts";
import { interview } from "./interview.ts";
import { note } from "./output.ts";

export class Inquiries {
  readonly #client: Client;
  readonly #options: HostOptions;
  readonly #onChange: () => void;
  readonly #sessions = new Map<string, Subscription<"session">>();
  /** A tool call can ask twice under one id, so an entry lasts only as long as its need. */
  readonly #raised = new Map<string, AbortController>();

  constructor(client: Client, options: HostOptions, onChange: () => void) {
    this.#client = client;
    this.#options = options;
    this.#onChange = onChange;
  }

  /** The next need that has not been raised, as the function that raises it. */
  async next(task: TaskInfo, signal: AbortSignal): Promise<(() => Promise<void>) | undefined> {
    for (const member of task.chats.filter(({ phase }) => phase === "needsPerson" || phase === "queued")) {
      const session = this.#sessions.get(member.session) ?? (await this.#watch(member.session));
      const need = session?.state.inputNeeded?.find(
        ({ chat, id }) => chat === member.chat && !this.#raised.has(keyOf({ chat, id })),
      );
      if (!need) continue;
      const settled = new AbortController();
      this.#raised.set(keyOf(need), settled);
      this.#onChange();
      if (!isQuestion(need) && !isConfirmation(need)) continue;

      const asker =
        member === task.chats[0] ? member.agent : `${member.agent} "${member.title}" (${shortId(need.chat)})`;
      const context = { client: this.#client, options: this.#options };
      return () =>
        interview(need, asker, { ...context, signal: AbortSignal.any([signal, settled.signal]) }).catch(this.#refused);
    }
    return undefined;
  }

  /** Someone else replied first, or the turn has ended. The task goes on either way. */
  readonly #refused = (error: unknown): void => {
    if (!(error instanceof RejectionError)) throw error;
    note(oneLine(error.message), "red");
  };

  async #watch(uri: string): Promise<Subscription<"session"> | undefined> {
    try {
      const session = await this.#client.subscribe("session", uri);
      this.#sessions.set(uri, session);
      session.onChange(() => this.#forgetSettled());
      return session;
    } catch (error) {
      if (error instanceof ProtocolError) return undefined; // it has just been deleted
      throw error;
    }
  }

  #forgetSettled(): void {
    const open = new Set([...this.#sessions.values()].flatMap(({ state }) => state.inputNeeded?.map(keyOf) ?? []));
    for (const [key, settled] of this.#raised) {
      if (open.has(key)) continue;
      this.#raised.delete(key);
      settled.abort();
    }
    this.#onChange();
  }
}

const keyOf = ({ chat, id }: { chat: string; id: string }): string => `${chat} ${id}`;
