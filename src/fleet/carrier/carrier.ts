// Keeps a line to the NATS server open, and offers the four things that travel on it.
import type { Host } from "../../host/host.ts";
import { messageOf } from "../../protocol/errors.ts";
import { Board, type BoardUser } from "./board.ts";
import { type Address, type Line, openLine } from "./line.ts";
import { Live } from "./live.ts";
import { Mail } from "./mail.ts";
import { Presence } from "./presence.ts";

const FIRST_RETRY_MS = 200;
const LAST_RETRY_MS = 5000;

export class Carrier {
  readonly presence: Presence;
  readonly live: Live;
  readonly mail: Mail;
  readonly board: Board;
  /** Why there is no line. Absent while there is one. */
  problem: string | undefined = "It has not connected yet.";
  readonly #host: Host;
  readonly #address: Address;
  #line: Line | undefined;
  #retryMs = FIRST_RETRY_MS;
  #stopRetrying = () => {};
  #isClosed = false;

  constructor(host: Host, address: Address, boardUser: BoardUser) {
    this.#host = host;
    this.#address = address;
    this.presence = new Presence(host.clock, () => host.ledger.runningChats().length);
    this.live = new Live(this.presence, host.clock, host.log);
    this.mail = new Mail(host, this.presence, this.live);
    this.board = new Board(host, boardUser);
  }

  get machine(): string {
    return this.#address.machine;
  }

  /** Call it once every handler is in place. It resolves after the first try, and goes on trying until `close`. */
  async connect(): Promise<void> {
    let line: Line;
    try {
      line = await openLine(this.#address);
    } catch (error) {
      return this.#retry(error);
    }
    if (this.#isClosed) return line.nats.close();
    this.#line = line;
    void line.closed.then((reason) => this.#lost(reason));
    try {
      this.live.attach(line);
      this.presence.attach(line);
      await Promise.all([this.mail.attach(line), this.board.attach(line)]);
      if (line.nats.isClosed()) return;
      this.problem = undefined;
      this.#retryMs = FIRST_RETRY_MS;
      this.#host.log.info({ machine: this.machine }, "connected to the fleet");
    } catch (error) {
      line.fail(error);
      await line.closed;
    }
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    this.#stopRetrying();
    this.presence.sayGoodbye();
    const line = this.#line;
    await line?.nats.close();
    await line?.closed;
  }

  #lost(reason: unknown): void {
    this.#line = undefined;
    this.mail.detach();
    this.board.detach();
    this.#host.ledger.guarded(() => this.presence.detach());
    this.#retry(reason ?? "The connection was closed.");
  }

  #retry(reason: unknown): void {
    if (this.#isClosed) return;
    const problem = messageOf(reason);
    if (problem !== this.problem) this.#host.log.warn({ problem }, "not connected to the fleet");
    this.problem = problem;
    // Spread out, so that a server that comes back is not met by every host at once.
    this.#stopRetrying = this.#host.clock.after(this.#retryMs * (0.5 + Math.random() / 2), () => void this.connect());
    this.#retryMs = Math.min(this.#retryMs * 2, LAST_RETRY_MS);
  }
}
