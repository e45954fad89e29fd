import type { Conversation } from "../../agents/agent.ts";
import type { LoadedItem, SwitchedOff } from "../../agents/loaded.ts";
import type { ChatId } from "../../protocol/identity.ts";
import type { Host } from "../host.ts";
import { tidy } from "./entries.ts";

/** Gathers a burst of changes into one question, and lets a turn that follows at once go first. */
const ASK_DELAY_MS = 250;
/** Not every runtime says when a server has finished starting. */
const STARTING_POLL_MS = 1000;

interface InventoryListener {
  listed(items: LoadedItem[]): void;
  closed(): void;
}

/** Follows what one open conversation has loaded, asking only when that cannot delay a reply. */
export class Inventory {
  readonly chatId: ChatId;
  /** What the conversation is opened without. */
  readonly leftOut: SwitchedOff | undefined;
  /** The person has changed something that takes effect only when the conversation is reopened. */
  isOutdated = false;
  readonly #host: Host;
  readonly #listener: InventoryListener;
  /** Only these are ever started in place, so that nothing starts which the runtime was kept from loading. */
  readonly #listedServers = new Set<string>();
  #conversation: Conversation | undefined;
  /** Questions and switches go one at a time, so that no answer is older than a switch that came before it. */
  #steps: Promise<unknown> = Promise.resolve();
  #hasListed = false;
  #switchesLeft = 0;
  #stopTimer: (() => void) | undefined;
  #isClosed = false;

  constructor(host: Host, chatId: ChatId, leftOut: SwitchedOff | undefined, listener: InventoryListener) {
    this.#host = host;
    this.chatId = chatId;
    this.leftOut = leftOut;
    this.#listener = listener;
  }

  /** False while that is not known. */
  get hasNoServers(): boolean {
    return this.#hasListed && this.#listedServers.size === 0;
  }

  follow(conversation: Conversation): void {
    if (this.#isClosed) return;
    this.#conversation = conversation;
    this.refresh();
  }

  refresh(delayMs = ASK_DELAY_MS): void {
    if (!this.#conversation?.listLoaded || this.#stopTimer) return;
    this.#stopTimer = this.#host.clock.after(delayMs, () => {
      // A failure leaves the last report in place, and the next turn asks again.
      this.#enqueue(() => this.#ask()).catch((err: unknown) =>
        this.#host.log.debug({ err, chat: this.chatId }, "a runtime did not say what it has loaded"),
      );
    });
  }

  canSwitch(server: string): boolean {
    return this.#conversation?.setMcpServer !== undefined && this.#listedServers.has(server);
  }

  async setMcpServer(name: string, running: boolean): Promise<void> {
    this.#switchesLeft++;
    try {
      await this.#enqueue(async () => this.#conversation?.setMcpServer?.(name, running));
    } finally {
      this.#switchesLeft--;
      this.refresh();
    }
  }

  /** Asks no more, and records nothing. */
  abandon(): void {
    this.#isClosed = true;
    this.#conversation = undefined;
    this.#stopTimer?.();
  }

  close(): void {
    if (this.#isClosed) return;
    this.abandon();
    this.#listener.closed();
  }

  async #ask(): Promise<void> {
    this.#stopTimer = undefined;
    if (this.#isClosed) return;
    if (this.#host.ledger.findChat(this.chatId)?.state.activeTurn?.responseParts.length === 0) return this.refresh();
    const items = await this.#conversation?.listLoaded?.();
    if (!items || this.#isClosed || this.#switchesLeft > 0) return;
    for (const item of items) {
      if (item.kind !== "mcpServer") continue;
      this.#listedServers.add(item.name);
      if (item.state === "starting") this.refresh(STARTING_POLL_MS);
    }
    this.#hasListed = true;
    this.#listener.listed(tidy(items));
  }

  #enqueue(step: () => Promise<void>): Promise<void> {
    const done = this.#steps.then(step);
    this.#steps = Promise.allSettled([done]);
    return done;
  }
}
