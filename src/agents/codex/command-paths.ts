// Which paths a reading command names. Where that cannot be told simply, it gives more than the command would read.
import type { ReadEffect } from "../events.ts";

export interface Word {
  /** Without its quotes. */
  text: string;
  hasWildcard: boolean;
}

export interface Command {
  program: string;
  args: Word[];
  /** What joins it to the command before. */
  after: string | undefined;
}

type Reach = Record<"paths" | "searched", string[]>;

const ANYWHERE = "/";
/** Each `cd` that may fail doubles them. */
const MAX_FOLDERS = 16;
const LISTING_PROGRAMS = new Set(["cd", "find", "ls", "stat"]);
/** Short options whose value is the next word. */
const TAKES_VALUE = { grep: /^-[^-ABCDdefm]*[ABCDdefm]$/, rg: /^-[^-ABCEMTdefgjmrt]*[ABCEMTdefgjmrt]$/ };

export function readOf(commands: Command[], start: string): ReadEffect {
  const all: Reach = { paths: [], searched: [] };
  const stopsOnFailure = commands.every(({ after = "&&" }) => after === "&&" || after === "|");
  let folders = [start];
  for (const [index, command] of commands.entries()) {
    const { paths, searched } = reachOf(command);
    const from = (path: string) => folders.map((folder) => within(folder, path));
    all.paths.push(...paths.flatMap(from));
    all.searched.push(...searched.flatMap(from));
    if (command.program !== "cd") continue;
    const [{ text, hasWildcard } = { text: "~", hasWildcard: false }] = command.args;
    if (hasWildcard || text.startsWith("-") || folders.length > MAX_FOLDERS) {
      return { kind: "read", paths: [], searched: [ANYWHERE] };
    }
    const moves = stopsOnFailure && command.after !== "|" && commands[index + 1]?.after === "&&";
    folders = [...new Set([...(moves ? [] : folders), ...from(text)])];
  }
  return { kind: "read", paths: [...new Set(all.paths)], searched: [...new Set(all.searched)] };
}

/** It leaves `..` as it is, for the host to follow. */
const within = (folder: string, path: string): string =>
  folder === "." || /^(\/|~$)/.test(path) ? path : `${folder}/${path}`;

function reachOf(command: Command): Reach {
  const { program, args } = command;
  const has = (option: RegExp) => args.some(({ text }) => option.test(text));
  if (LISTING_PROGRAMS.has(program) || (program === "rg" && has(/^--files$/))) {
    const tests = program === "find" ? args.findIndex(({ text }) => /^-[a-z]/.test(text)) : -1;
    return { paths: operands(tests < 0 ? args : args.slice(0, tests)).map(fixedPart), searched: [] };
  }
  const values = args.flatMap(({ text }, index) =>
    args[index - 1]?.text === "-f" ? text : (/^--file[^=]*=(.+)/.exec(text)?.[1] ?? []),
  );
  const files = program === "grep" || program === "rg" ? searchedBy(program, args) : operands(args);
  if (program === "rg" || (program === "grep" && has(/^-[^-]*[rRd]|^--(rec|der|dir)/))) {
    const readsPipe = program === "rg" && command.after === "|";
    // What follows a long option may be its value, and so no file.
    const mayNameNone = files.length === 0 || has(/^--[^=]+$/);
    return { paths: values, searched: [...files.map(widestPart), ...(mayNameNone && !readsPipe ? ["."] : [])] };
  }
  const isDeep = ({ text, hasWildcard }: Word) => hasWildcard && /[*?].*\//.test(text);
  return {
    paths: [...values, ...files.filter((file) => !isDeep(file)).map(fixedPart)],
    searched: files.filter(isDeep).map(widestPart),
  };
}

const operands = (args: Word[]): Word[] => args.filter(({ text }) => !text.startsWith("-"));

function searchedBy(program: keyof typeof TAKES_VALUE, args: Word[]): Word[] {
  const isValue = (index: number) => TAKES_VALUE[program].test(args[index - 1]?.text ?? "");
  const words = operands(args.filter((_, index) => !isValue(index)));
  const hasPatternOption = args.some(({ text }) => /^-[a-zA-Z]*[ef]|^--(regexp|file)\b(?!-)|^--$/.test(text));
  // A wildcard may become a pattern and then files.
  return hasPatternOption || words[0]?.hasWildcard ? words : words.slice(1);
}

/** The path, or the folder in which its first wildcard is matched. */
const fixedPart = ({ text, hasWildcard }: Word): string =>
  hasWildcard ? text.replace(/[^/]*[*?].*/s, "") || "." : text;

/** `..` leads back out of that folder, and `.*` may match it. */
const widestPart = (word: Word): string =>
  word.hasWildcard && /[*?].*\/\.\.|(^|\/)\.[*?]+(\/|$)/s.test(word.text) ? ANYWHERE : fixedPart(word);
