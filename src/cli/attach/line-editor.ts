// A prompt that stays at the foot of the screen while text streams in above it.
import { createInterface, type Interface, type Key } from "node:readline";
import type { Output } from "../output.ts";

interface Listener {
  onMessage(text: string): void;
  /** Ctrl-C with nothing typed. */
  onInterrupt(): void;
  /** Ctrl-D, or the terminal has gone. */
  onEnd(): void;
}

const HISTORY_SIZE = 200;
/** The unfinished line is drawn anew with each piece, so it must fit the screen. */
const MAX_UNFINISHED_ROWS = 3;
/** The terminal then marks a paste, whose line ends must not send anything. */
const MARK_PASTES = "\x1b[?2004h";
const UNMARK_PASTES = "\x1b[?2004l";
const { stdin, stdout } = process;

export class LineEditor implements Output {
  readonly isTTY = true;
  readonly #listener: Listener;
  /** Newest first. */
  #history: string[];
  #lines: Interface | undefined;
  #label = "> ";
  /** What has been written since the last line end. It is drawn as a part of the prompt. */
  #unfinished = "";
  /** The lines so far of a message that has several. */
  #earlierLines: string[] = [];
  #draft = "";
  #isPasting = false;

  constructor(history: string[], listener: Listener) {
    this.#history = history;
    this.#listener = listener;
  }

  hasColors(): boolean {
    return stdout.hasColors();
  }

  open(): void {
    const lines = createInterface({ input: stdin, output: stdout, history: this.#history, historySize: HISTORY_SIZE });
    this.#lines = lines;
    lines.on("history", (history) => (this.#history = history));
    lines.on("line", (line) => this.#take(line));
    lines.on("SIGINT", () => this.#interrupt(lines));
    lines.on("SIGCONT", () => this.#draw());
    lines.on("close", () => this.#lines === lines && this.#listener.onEnd());
    stdin.on("keypress", this.#notePaste);
    stdout.write(MARK_PASTES);
    this.#draw();
    lines.write(this.#draft);
  }

  /** Gives the terminal back. What was being typed returns with `open`, as does a line that is not ended. */
  close(): void {
    const lines = this.#lines;
    if (!lines) return;
    this.#lines = undefined;
    this.#draft = lines.line;
    stdout.write(`${toStartOf(lines)}${UNMARK_PASTES}`);
    this.#isPasting = false;
    stdin.off("keypress", this.#notePaste);
    lines.close();
  }

  setLabel(label: string): void {
    if (label === this.#label) return;
    this.#label = label;
    this.#draw();
  }

  write(text: string): void {
    const lines = this.#lines;
    const [finished, unfinished] = splitUnfinished(this.#unfinished + text);
    // Readline goes up by the prompt's height before it draws, so that many rows are left for it.
    if (finished) stdout.write(lines ? toStartOf(lines) + finished + "\n".repeat(lines.getCursorPos().rows) : finished);
    this.#unfinished = unfinished;
    this.#draw();
  }

  #draw(): void {
    const label = this.#earlierLines.length > 0 ? "… " : this.#label;
    this.#lines?.setPrompt(this.#unfinished ? `${this.#unfinished}\n${label}` : label);
    this.#lines?.prompt(true);
  }

  #take(line: string): void {
    this.#unfinished = ""; // Enter has left it on the screen
    const goesOn = this.#isPasting || line.endsWith("\\");
    this.#earlierLines.push(goesOn && !this.#isPasting ? line.slice(0, -1) : line);
    const message = goesOn ? "" : this.#earlierLines.splice(0).join("\n").trimEnd();
    this.#draw();
    if (message) this.#listener.onMessage(message);
  }

  #interrupt(lines: Interface): void {
    if (!lines.line && this.#earlierLines.length === 0) return this.#listener.onInterrupt();
    this.#earlierLines = [];
    lines.write(null, { ctrl: true, name: "e" });
    lines.write(null, { ctrl: true, name: "u" });
    this.#draw();
  }

  readonly #notePaste = (_: unknown, { name }: Key): void => {
    if (name === "paste-start" || name === "paste-end") this.#isPasting = name === "paste-start";
  };
}

/** Erases the prompt and all that has been typed at it. */
function toStartOf(lines: Interface): string {
  const { rows } = lines.getCursorPos();
  return `\r${rows > 0 ? `\x1b[${rows}A` : ""}\x1b[J`;
}

/** A line that grows too long is broken, at a space if it has one. */
function splitUnfinished(text: string): [finished: string, unfinished: string] {
  const end = text.lastIndexOf("\n") + 1;
  if (text.length - end <= (stdout.columns || 80) * MAX_UNFINISHED_ROWS) return [text.slice(0, end), text.slice(end)];
  const lastWord = / (\S{0,40})$/.exec(text.slice(-41))?.[1] ?? "";
  return [`${text.slice(0, text.length - lastWord.length)}\n`, lastWord];
}
