// Codex has no tool for reading: it runs `cat`, `rg` and the like. Its own labels for commands are a guess meant for
// display, so this decides which ones are reads. It knows a small part of the shell's grammar and refuses the rest.
import type { ReadEffect } from "../events.ts";
import { type Command, readOf, type Word } from "./command-paths.ts";

/** No argument can make these write, or run another program. */
const HARMLESS_PROGRAMS = new Set(["cat", "cd", "cut", "grep", "head", "ls", "nl", "pwd", "stat", "tail", "wc"]);

/** These only read if their arguments pass the check. */
const CHECKED_PROGRAMS = new Map<string, (args: string[]) => boolean>([
  ["find", (args) => !args.some((arg) => /^-(delete|exec|ok|fls|fprint)/.test(arg))],
  ["rg", (args) => !args.some((arg) => /^--(pre|hostname-bin|search-zip)|^-[^-]*z/.test(arg))],
  ["sort", (args) => args.every((arg) => /^-[hnruV]+$/.test(arg))],
  [
    "sed",
    ([flag, script = "", ...files]) =>
      flag === "-n" && /^(\d+(,(\d+|\$))?p;? ?)+$/.test(script) && !files.some((file) => file.startsWith("-")),
  ],
]);

const SEPARATOR = /&&|\|\||[|;\n]/;
const SILENCED_ERRORS = /2>(?:\/dev\/null|&1)(?=[ ;|\n]|$)/;
const QUOTED = /'[^']*'|"(?:[^"$`\\!]|\\[^"$`\\!\n])*"/g;
const PLAIN = /[\p{L}\p{N}_./:,=@%+*?-]/u;
const TOKEN = new RegExp(
  ` *(?:(?<separator>${SEPARATOR.source})|${SILENCED_ERRORS.source}|(?<word>(?:${QUOTED.source}|${PLAIN.source})+))`,
  "guy",
);

/** What a line for a POSIX shell reads when run in `folder`, if it is certain to do nothing else. */
export function readingOf(line: string, folder = "."): ReadEffect | undefined {
  const commands = splitCommands(line.trim());
  return commands?.every(isReading) ? readOf(commands, folder) : undefined;
}

/** Undefined if the line has any other syntax. */
function splitCommands(line: string): Command[] | undefined {
  const commands: { after?: string; words: string[] }[] = [{ words: [] }];
  let consumed = 0;
  for (const { 0: token, groups } of line.matchAll(TOKEN)) {
    consumed += token.length;
    if (groups?.separator) commands.push({ after: groups.separator, words: [] });
    else if (groups?.word) commands.at(-1)?.words.push(groups.word);
  }
  if (consumed !== line.length) return undefined;
  return commands.map(({ after, words: [program = "", ...args] }) => ({ program, args: args.map(wordOf), after }));
}

const wordOf = (word: string): Word => ({
  text: word.replace(QUOTED, (quoted) => quoted.slice(1, -1)),
  hasWildcard: /[*?]/.test(word.replace(QUOTED, "")),
});

function isReading({ program, args }: Command): boolean {
  if (HARMLESS_PROGRAMS.has(program)) return true;
  // A wildcard could expand to a file that is named like an option.
  if (args.some(({ hasWildcard }) => hasWildcard)) return false;
  return CHECKED_PROGRAMS.get(program)?.(args.map(({ text }) => text)) ?? false;
}
