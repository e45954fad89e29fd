import { pathToFileURL } from "node:url";
import type { ActionOrigin } from "../../protocol/actions.ts";
import { invalid } from "../../protocol/errors.ts";
import { MAX_UNREAD_INPUT_BYTES } from "../../protocol/limits.ts";
import { reduceTerminal, type TerminalAction, type TerminalState } from "../../protocol/reducers/terminal.ts";
import { parseTerminalAction } from "../../protocol/requests/terminals.ts";
import type { Params } from "../../protocol/schemas/params.ts";
import { Shell } from "../../workspace/terminals/shell.ts";
import type { Host } from "../host.ts";
import { claimingChat, refuseNonHolder } from "./claims.ts";
import { Pacer } from "./pacer.ts";

/** A subscriber with more than this on its way is behind. */
const MAX_UNREAD_OUTPUT_BYTES = 256 * 1024;
/** These change what the root channel lists. */
const LISTED = new Set<TerminalAction["type"]>(["terminal/claimed", "terminal/titleChanged", "terminal/exited"]);

/** One shell and its channel. Its state is in memory only. */
export class Terminal {
  readonly uri: string;
  /** Has the output that was sent, and not what the pacer holds, so a snapshot and the actions after it fit. */
  state: TerminalState;
  lastActiveMs: number;
  readonly #host: Host;
  readonly #shell: Shell;
  readonly #onListingChanged: () => void;
  #isClosed = false;

  constructor(host: Host, params: Params<"createTerminal"> & { cwd: string }, onListingChanged: () => void) {
    const { channel, claim, name, cwd, cols = 80, rows = 24 } = params;
    const { audience, env, supervisor } = host.options;
    this.uri = channel;
    this.lastActiveMs = host.clock.now();
    this.#host = host;
    this.#onListingChanged = onListingChanged;
    this.#shell = new Shell({
      cwd,
      cols,
      rows,
      env,
      supervisor,
      onOutput: (text) => pacer.add(text),
      onExit: (exitCode) => {
        pacer.flush();
        this.#report({ type: "terminal/exited", exitCode });
      },
    });
    const pacer = new Pacer({
      clock: host.clock,
      source: this.#shell,
      maxLatencyMs: () => audience.maxLatencyMs(channel),
      isReaderBehind: () => audience.unreadBytes(channel) > MAX_UNREAD_OUTPUT_BYTES,
      send: (data) => this.#report({ type: "terminal/data", data }),
    });
    this.state = {
      title: name || this.#shell.name,
      cwd: pathToFileURL(cwd).href,
      cols,
      rows,
      isPty: true,
      lifecycle: { status: "running" },
      claim,
      content: [],
    };
  }

  get hasExited(): boolean {
    return this.state.lifecycle.status === "exited";
  }

  dispatch(raw: unknown, origin: ActionOrigin): void {
    const { ledger } = this.#host;
    const action = parseTerminalAction(raw);
    if (action.type === "terminal/input") {
      this.#refuseInput(action.data);
      ledger.afterCommit(() => this.#shell.write(action.data));
      // Keystrokes change no state and may spell a password, so only their sender gets the echo.
      return ledger.publish({ channel: this.uri, action, origin }, origin.clientId);
    }
    if (action.type === "terminal/claimed") {
      refuseNonHolder(this.#host, this.state.claim, origin.clientId);
      claimingChat(this.#host, action.claim);
    }
    if (action.type === "terminal/resized") ledger.afterCommit(() => this.#shell.resize(action.cols, action.rows));
    this.#apply(action, origin);
  }

  /** From now on it publishes nothing, since another terminal may take its URI. Never rejects. */
  close(): Promise<void> {
    this.#isClosed = true;
    return this.#shell.close();
  }

  #refuseInput(data: string): void {
    if (this.hasExited) throw invalid("This terminal's shell has exited. Open a new terminal.");
    if (this.#shell.unreadInputBytes + Buffer.byteLength(data) > MAX_UNREAD_INPUT_BYTES) {
      throw invalid("A terminal holds at most 1 MiB of input that its program has not read. Send less at a time.");
    }
  }

  #report(action: TerminalAction): void {
    if (!this.#isClosed) this.#host.ledger.guarded(() => this.#apply(action));
  }

  #apply(action: TerminalAction, origin?: ActionOrigin): void {
    const { ledger, clock } = this.#host;
    ledger.transact(() => {
      ledger.publish({ channel: this.uri, action, origin });
      ledger.afterCommit(() => {
        this.state = reduceTerminal(this.state, action);
        this.lastActiveMs = clock.now();
        if (LISTED.has(action.type)) this.#onListingChanged();
      });
    });
  }
}
