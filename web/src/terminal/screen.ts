import { FitAddon } from "@xterm/addon-fit";
import { Terminal } from "@xterm/xterm";
import "@xterm/xterm/css/xterm.css";
import type { Client, Subscription, TerminalRequest, TerminalState } from "hostler/client";
import { bridgedDocument } from "./style-bridge.ts";

const SCROLLBACK_LINES = 5000;
/** A subscription keeps all that it has heard, so after this much it is replaced by a new one. */
const RENEW_AFTER_CHARACTERS = 4_000_000;
const RESET = "\x1bc";

/** Joins an xterm to a terminal's channel. */
export class Screen {
  readonly terminal: Terminal;
  readonly #client: Client;
  readonly #uri: string;
  readonly #onError: (error: unknown) => void;
  readonly #cleanUps: (() => void)[];
  #subscription?: Subscription<"terminal">;
  #replays = 0;
  #isClosed = false;

  constructor(client: Client, uri: string, element: HTMLElement, onError: (error: unknown) => void) {
    this.#client = client;
    this.#uri = uri;
    this.#onError = onError;
    const bridge = bridgedDocument();
    const { fontFamily, fontSize } = getComputedStyle(element);
    const terminal = (this.terminal = new Terminal({
      documentOverride: bridge.document,
      fontFamily,
      fontSize: Math.round(Number.parseFloat(fontSize)),
      lineHeight: 1.2,
      minimumContrastRatio: 4.5,
      scrollback: SCROLLBACK_LINES,
    }));
    const fit = new FitAddon();
    terminal.loadAddon(fit);
    terminal.open(element);
    // Old output may hold questions to the terminal, whose answers would be typed into the shell.
    terminal.onData((data) => this.#replays === 0 && this.#send({ type: "terminal/input", data }));
    terminal.onResize(({ cols, rows }) => this.#send({ type: "terminal/resized", cols, rows }));
    // Another window may have given the shell its own size.
    terminal.textarea?.addEventListener("focus", () => this.#claimSize());
    const observer = new ResizeObserver(() => fit.fit());
    observer.observe(element);
    this.#cleanUps = [() => observer.disconnect(), () => terminal.dispose(), bridge.close];
    this.#follow().catch(onError);
  }

  close(): void {
    this.#isClosed = true;
    this.#subscription?.close();
    for (const cleanUp of this.#cleanUps) cleanUp();
  }

  async #follow(): Promise<void> {
    const subscription = await this.#client.subscribe("terminal", this.#uri);
    if (this.#isClosed) return subscription.close();
    const previous = this.#subscription;
    this.#subscription = subscription;
    if (previous) previous.close();
    else this.#replay(subscription.state);

    let drawn = subscription.state;
    let room = RENEW_AFTER_CHARACTERS;
    subscription.onAction((action) => {
      drawn = subscription.state;
      if (action.type === "terminal/cleared") this.terminal.clear();
      if (action.type !== "terminal/data") return;
      this.terminal.write(action.data);
      room -= action.data.length;
      if (room > 0) return;
      room = Infinity;
      this.#follow().catch(this.#onError);
    });
    // A state that no action has led to is a snapshot, after a lost link.
    subscription.onChange((state) => state !== drawn && this.#replay((drawn = state)));
  }

  #replay({ content }: TerminalState): void {
    const output = content.map((part) => (part.type === "command" ? part.output : part.value)).join("");
    this.#replays++;
    this.terminal.write(RESET + output, () => this.#replays--);
    this.#claimSize();
  }

  #claimSize(): void {
    const { cols, rows } = this.terminal;
    const state = this.#subscription?.state;
    if (state?.cols !== cols || state.rows !== rows) this.#send({ type: "terminal/resized", cols, rows });
  }

  /** Keys that are pressed while the link is down are dropped: they would run later, unseen. */
  #send(action: TerminalRequest): void {
    if (this.#client.status !== "connected" || this.#subscription?.state.lifecycle.status !== "running") return;
    this.#client.dispatch(this.#uri, action).catch(this.#onError);
  }
}
