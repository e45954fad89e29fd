// Streams turns: the agent's words to standard output, and what it does to standard error.
import { fstatSync } from "node:fs";
import { harmless, oneLine } from "../client/harmless.ts";
import { type ActiveTurn, plainText, type ResponsePart, senderOf, type ToolCall, type Turn } from "../client/index.ts";
import { LIMIT_REACHED } from "../protocol/extensions.ts";
import { summaryOf } from "./needs.ts";
import { type Output, paint, shorten, type Style } from "./output.ts";

const MAX_NOTE_LENGTH = 200;

/** Whoever follows the task reports its limit in full, whichever chat reached it. */
const isAboutLimit = (text: string): boolean => text.startsWith(LIMIT_REACHED);

/** As by `2>&1`. A system that does not number its pipes gives 0. */
function areStreamsJoined(): boolean {
  const [output, errors] = [fstatSync(process.stdout.fd), fstatSync(process.stderr.fd)];
  return output.ino !== 0 && output.ino === errors.ino && output.dev === errors.dev;
}

/** How much of a part has been shown. */
interface Progress {
  part: ResponsePart;
  printedLength: number;
  isAnnounced: boolean;
  isOver: boolean;
}

/** It compares states and never reads actions, so a snapshot after a reconnect neither repeats nor loses text. */
export class Transcript {
  readonly #replies: Output;
  readonly #notes: Output;
  readonly #isOneScreen: boolean;
  readonly #turns = new Map<string, Progress[]>();
  #lastWritten: Progress | undefined;
  #trailingNewlines = 0;
  /** The cursor is in the middle of a line of the reply. */
  #isMidLine = false;

  constructor(replies: Output = process.stdout, notes: Output = process.stderr) {
    this.#replies = replies;
    this.#notes = notes;
    this.#isOneScreen = replies === notes || (replies.isTTY && notes.isTTY) || areStreamsJoined();
  }

  show(turn: Turn | ActiveTurn): void {
    const parts = this.#turns.get(turn.id) ?? this.#begin(turn);
    turn.responseParts.forEach((part, index) => {
      if (parts[index]?.part === part) return;
      const progress = (parts[index] ??= { part, printedLength: 0, isAnnounced: false, isOver: false });
      progress.part = part;
      if (part.kind === "markdown") this.#showText(part.content, progress);
      else if (part.kind === "toolCall") this.#showToolCall(part.toolCall, progress);
      else if (part.kind === "systemNotification" && !isAboutLimit(plainText(part.content))) {
        this.#announce(progress, plainText(part.content));
      }
    });
  }

  /** Moves the terminal's cursor to a fresh line, leaving the reply as it is. */
  makeRoom(): void {
    if (this.#isMidLine && this.#isOneScreen) this.#notes.write("\n");
    this.#isMidLine = false;
  }

  /** The next words need no gap from the last, since something else stands between them. */
  startAfresh(): void {
    this.#lastWritten = undefined;
  }

  end(): void {
    if (this.#lastWritten) this.#padTo(1);
  }

  #begin({ id, message }: Turn | ActiveTurn): Progress[] {
    const parts: Progress[] = [];
    this.#turns.set(id, parts);
    const sender = senderOf(message);
    if (sender?.kind === "chat") this.#note(`← ${sender.agent} "${sender.title}": ${message.text}`, "cyan");
    else if (sender?.kind === "host") this.#note(`← ${message.text}`, "cyan");
    return parts;
  }

  #showText(content: string, progress: Progress): void {
    // Half of a surrogate pair waits for the other.
    const text = content.slice(progress.printedLength).replace(/[\ud800-\udbff]$/, "");
    if (!text) return;
    if (this.#lastWritten && this.#lastWritten !== progress) this.#padTo(2);
    this.#lastWritten = progress;
    progress.printedLength += text.length;
    this.#write(harmless(text));
  }

  #showToolCall(call: ToolCall, progress: Progress): void {
    if (progress.isOver || call.status === "streaming" || call.status === "pending-confirmation") return;
    // The person has just seen it, so it next appears when it is done.
    if (call.status === "running" && call.confirmed === "user-action") return;
    progress.isOver = call.status === "cancelled" || call.status === "completed";
    if (call.status === "cancelled") return this.#note(`✗ ${summaryOf(call)} (${call.reason})`, "dim");
    if (call.status !== "completed" || call.success) return this.#announce(progress, summaryOf(call));
    const problem = call.error?.message ?? "failed";
    this.#note(`✗ ${summaryOf(call)}: ${isAboutLimit(problem) ? "over a limit" : problem}`, "dim");
  }

  #announce(progress: Progress, text: string): void {
    if (!progress.isAnnounced) this.#note(`• ${text}`, "dim");
    progress.isAnnounced = true;
  }

  #note(text: string, style: Style): void {
    this.makeRoom();
    this.#notes.write(`${paint(this.#notes, style, shorten(oneLine(text), MAX_NOTE_LENGTH))}\n`);
  }

  #padTo(newlines: number): void {
    // At a terminal, `makeRoom` may have ended the line already.
    const wasEnded = !this.#isMidLine && this.#isOneScreen;
    this.#write("\n".repeat(Math.max(0, newlines - Math.max(this.#trailingNewlines, wasEnded ? 1 : 0))));
  }

  #write(text: string): void {
    if (!text) return;
    this.#replies.write(text);
    const newlines = /\n*$/.exec(text.slice(-2))?.[0].length ?? 0;
    this.#trailingNewlines = newlines === text.length ? this.#trailingNewlines + newlines : newlines;
    this.#isMidLine = newlines === 0;
  }
}
