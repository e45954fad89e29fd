// Reading from the person: a piped prompt, and answers typed at the terminal.
import { fstatSync, openSync } from "node:fs";
import { createInterface } from "node:readline";
import { buffer } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { isatty, ReadStream } from "node:tty";
import { harmless } from "../client/harmless.ts";
import { usageError } from "./exit.ts";
import { note, paint } from "./output.ts";

const TYPE_AHEAD_MS = 50;

/** Standard input is read only when asked for, since a parent process may leave it open for ever. */
export async function readPrompt(words: string[]): Promise<string> {
  const wantsInput = words.includes("-") || (words.length === 0 && !isatty(0));
  const typed = words.filter((word) => word !== "-").join(" ");
  const piped = wantsInput ? decodePrompt(await buffer(process.stdin)) : "";
  if (piped.includes("\ufffd")) note("Some of standard input is not UTF-8, and is sent as \ufffd.", "yellow");
  const prompt = [typed, piped].filter((text) => text.trim()).join("\n\n");
  if (!prompt) throw usageError("The prompt is empty. Give it as an argument, or pipe it in.");
  return prompt;
}

export function decodePrompt(bytes: Uint8Array): string {
  // Windows PowerShell writes UTF-16. The decoder drops either byte order mark.
  const text = new TextDecoder(bytes[0] === 0xff && bytes[1] === 0xfe ? "utf-16le" : "utf-8").decode(bytes);
  if (text.includes("\0")) throw usageError("Standard input is not text. Name the file in the prompt instead.");
  return text.replace(/\r\n?/g, "\n").trimEnd();
}

/** The next line that the person types. Undefined if there is no terminal, its input has ended, or `signal` aborts. */
export async function ask(question: string, signal?: AbortSignal): Promise<string | undefined> {
  const input = signal?.aborted ? undefined : openKeyboard();
  if (!input) return undefined;
  const lines = createInterface({ input, terminal: false, signal });
  const closed = new Promise<undefined>((resolve) => lines.once("close", () => resolve(undefined)));
  try {
    // What was typed before the question was shown is no answer to it, so it is read and dropped.
    await sleep(TYPE_AHEAD_MS);
    const typed = new Promise<string>((resolve) => lines.once("line", resolve));
    process.stderr.write(`${paint(process.stderr, "bold", harmless(question))} `);
    const answer = await Promise.race([typed, closed]);
    if (answer === undefined) process.stderr.write("\n");
    return answer?.trim();
  } finally {
    lines.close();
    if (input !== process.stdin) input.destroy();
  }
}

export const isYes = (typed = ""): boolean => /^y(es)?$/i.test(typed);

function openKeyboard(): ReadStream | undefined {
  if (!process.stderr.isTTY) return undefined;
  if (isatty(0)) return process.stdin.readableEnded ? undefined : process.stdin;
  // Input from the null device means "do not ask". A pipe or a file only took the keyboard's place.
  if (fstatSync(0).isCharacterDevice()) return undefined;
  try {
    return new ReadStream(openSync(process.platform === "win32" ? "\\\\.\\CONIN$" : "/dev/tty", "r+"));
  } catch {
    return undefined; // the process has no controlling terminal
  }
}
