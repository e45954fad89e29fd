// Codex has no tool for reading: it runs `cat`, `rg` and the like. Its own labels for commands are a guess meant for
// display, so this decides which ones are reads. It knows a small part of the shell's grammar and refuses the rest.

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

/** Whether a line for a POSIX shell is certain to do nothing but read. */
export function onlyReads(line: string): boolean {
  const commands = splitCommands(line.trim());
  return commands !== undefined && commands.every(isReading);
}

/** The words of each command, still quoted. Undefined if the line has any other syntax. */
function splitCommands(line: string): string[][] | undefined {
  const commands: string[][] = [[]];
  let consumed = 0;
  for (const { 0: token, groups } of line.matchAll(TOKEN)) {
    consumed += token.length;
    if (groups?.separator) commands.push([]);
    else if (groups?.word) commands.at(-1)?.push(groups.word);
  }
  return consumed === line.length ? commands : undefined;
}

function isReading([program = "", ...words]: string[]): boolean {
  if (HARMLESS_PROGRAMS.has(program)) return true;
  // A wildcard could expand to a file that is named like an option.
  if (words.some((word) => /[*?]/.test(word.replace(QUOTED, "")))) return false;
  const args = words.map((word) => word.replace(QUOTED, (quoted) => quoted.slice(1, -1)));
  return CHECKED_PROGRAMS.get(program)?.(args) ?? false;
}
