// What each host has published about itself, in a key-value bucket that outlasts its absence.
import { setImmediate } from "node:timers/promises";
import type { Host } from "../../host/host.ts";
import { parseJson } from "./json.ts";
import { type Line, MAX_MESSAGE_BYTES } from "./line.ts";

/** A value that changes often is published no more often than this. */
const PUBLISH_MS = 100;
const KEYS_AT_ONCE = 64;
/** Written last on each new line. When it comes back, all that the bucket held has been seen. */
const CAUGHT_UP = "line";

/** Keys have only letters, digits, `-`, `_` and `.`. */
export interface BoardUser {
  ownKeys(): string[];
  /** Undefined if the key is not to be published. */
  ownValue(key: string): unknown;
  /** Every key is about to be reported again. */
  startingOver?(): void;
  /** The value is unchecked, and undefined when it has been removed. */
  changed(machine: string, key: string, value: unknown): void;
}

export class Board {
  readonly #host: Host;
  readonly #user: BoardUser;
  readonly #dirty = new Set<string>();
  /** Absent until the line has caught up. */
  #line: Line | undefined;
  #publishing: Promise<void> | undefined;
  #stopTimer: (() => void) | undefined;

  constructor(host: Host, user: BoardUser) {
    this.#host = host;
    this.#user = user;
  }

  /** Says that one of this host's own values may have changed. It is read afresh, and published, soon. */
  touch(key: string): void {
    if (!this.#line) return; // a new line compares everything
    this.#dirty.add(key);
    this.#stopTimer ??= this.#host.clock.after(PUBLISH_MS, () => void this.flush());
  }

  /** Resolves once all that was touched has been published, or the line has broken. */
  async flush(): Promise<void> {
    this.#stopTimer?.();
    this.#stopTimer = undefined;
    const line = this.#line;
    if (!line) return;
    this.#publishing = (this.#publishing ?? Promise.resolve()).then(() => this.#publish(line)).catch(line.fail);
    await this.#publishing;
  }

  async attach(line: Line): Promise<void> {
    const entries = await line.board.watch();
    void line.closed.then(() => entries.stop());
    await line.board.put(`${line.machine}.${CAUGHT_UP}`, line.id);
    void this.#follow(line, entries).then(line.fail, line.fail);
  }

  detach(): void {
    this.#line = undefined;
    this.#dirty.clear();
  }

  async #follow(line: Line, entries: Awaited<ReturnType<Line["board"]["watch"]>>): Promise<void> {
    const published = new Map<string, string>();
    this.#user.startingOver?.();
    let count = 0;
    for await (const entry of entries) {
      if (++count % KEYS_AT_ONCE === 0) await setImmediate();
      if (line.nats.isClosed()) return;
      const [machine = "", ...words] = entry.key.split(".");
      const key = words.join(".");
      const isSet = entry.operation === "PUT";
      if (machine !== line.machine) {
        const value = isSet ? parseJson(entry.value) : undefined;
        if (key !== CAUGHT_UP) this.#host.ledger.guarded(() => this.#user.changed(machine, key, value));
      } else if (key === CAUGHT_UP) {
        if (entry.string() === line.id) await this.#mend(line, published);
      } else if (isSet && this.#line !== line) {
        published.set(key, entry.string());
      }
    }
  }

  /** Publishes what changed while this host was away, or what the server has lost. */
  async #mend(line: Line, published: Map<string, string>): Promise<void> {
    this.#line = line;
    for (const [index, key] of [...new Set([...this.#user.ownKeys(), ...published.keys()])].entries()) {
      if (index % KEYS_AT_ONCE === 0) await setImmediate();
      if (this.#line !== line) return;
      if (this.#textOf(key) !== published.get(key)) this.#dirty.add(key);
    }
    published.clear();
    void this.flush();
  }

  /** One that is too large would break every line, so it is left off. */
  #textOf(key: string): string | undefined {
    const value = this.#user.ownValue(key);
    const text = value === undefined ? undefined : JSON.stringify(value);
    if (Buffer.byteLength(text ?? "") <= MAX_MESSAGE_BYTES) return text;
    this.#host.log.warn({ key }, "a card is too large to publish");
    return undefined;
  }

  async #publish(line: Line): Promise<void> {
    const keys = [...this.#dirty];
    this.#dirty.clear();
    for (let start = 0; start < keys.length && this.#line === line; start += KEYS_AT_ONCE) {
      const puts = keys.slice(start, start + KEYS_AT_ONCE).map(async (key) => {
        const text = this.#textOf(key);
        const name = `${line.machine}.${key}`;
        // Not `purge`, which on NATS 2.9 makes watchers skip the entries that they have yet to be sent.
        await (text === undefined ? line.board.delete(name) : line.board.put(name, text));
      });
      await Promise.all(puts);
    }
  }
}
