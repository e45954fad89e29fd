// Shows both sides of a chat, as `show` and `attach` do.
import { harmless, oneLine } from "../client/harmless.ts";
import { type ActiveTurn, type ChatState, senderOf, type Turn, turnError, turnsOf } from "../client/index.ts";
import { type Output, paint, type Style } from "./output.ts";
import { Transcript } from "./transcript.ts";

export class Conversation {
  /** A message that stands on the screen already, as the person typed it. */
  typed: string | undefined;
  readonly #output: Output;
  readonly #transcript: Transcript;
  readonly #shown = new Map<string, Turn | ActiveTurn>();

  constructor(output: Output) {
    this.#output = output;
    this.#transcript = new Transcript(output, output);
  }

  /** Shows what is new since the last call. */
  show(chat: ChatState): void {
    for (const turn of turnsOf(chat)) {
      const before = this.#shown.get(turn.id);
      if (before === turn) continue;
      this.#shown.set(turn.id, turn);
      if (!before) this.#begin(turn);
      this.#transcript.show(turn);
      if ("state" in turn && !(before && "state" in before)) this.#end(turn);
    }
  }

  /** A line of its own, between the agent's words. */
  note(text: string, style: Style = "dim"): void {
    this.endLine();
    this.#output.write(`${paint(this.#output, style, harmless(text))}\n`);
  }

  endLine(): void {
    this.#transcript.makeRoom();
  }

  #begin({ message }: Turn | ActiveTurn): void {
    this.#transcript.startAfresh();
    const sender = senderOf(message);
    if (sender && sender.kind !== "person") return; // the transcript names other senders
    if (message.text !== this.typed) {
      const attached = (message.attachments ?? []).map(({ label }) => `[${label}]`);
      this.note([message.text, ...attached].join("\n").replace(/^/gm, "> "), "bold");
    }
    this.typed = undefined;
  }

  #end(turn: Turn): void {
    if (turn.state === "cancelled") this.note("Cancelled.");
    if (turn.state === "error") this.note(`Failed: ${oneLine(turnError(turn)?.message ?? "")}`, "red");
    this.endLine();
    this.#output.write("\n");
  }
}
