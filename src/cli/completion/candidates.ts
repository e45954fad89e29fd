// What may come next on a command line, as the program's own definitions say.
import type { Argument, Command, Option } from "commander";
import { oneLine } from "../../client/harmless.ts";
import type { HostOptions } from "../connection.ts";
import { print } from "../output.ts";

export type Candidate = [value: string, description: string];

interface Position {
  command: Command;
  /** How many of the command's arguments have been given. */
  operands: number;
  /** The option whose value is being typed. */
  option?: Option;
  host: HostOptions;
}

/** A shell would put any other on the command line as code. */
const PLAIN_WORD = /^[\w@+.,/-]+$/;

/** `words` follow the program's name, and the last is being typed. Prints a candidate a line, a tab, and what it is. */
export async function printCandidates(program: Command, words: string[]): Promise<void> {
  const parts = splitAssignments(words);
  const typed = parts.pop() ?? "";
  for (const [value, description] of await candidatesAt(positionAfter(program, parts), typed)) {
    if (value.startsWith(typed) && PLAIN_WORD.test(value)) print(`${value}\t${oneLine(description)}`);
  }
}

/** Bash gives `--name=value` as three words, or two before the value is begun, and the other shells as one. */
function splitAssignments(words: string[]): string[] {
  return words.flatMap((word, index) => {
    if (word === "=") return index === words.length - 1 ? "" : [];
    return /^(--[^=]+)=(.*)$/.exec(word)?.slice(1) ?? word;
  });
}

function positionAfter(program: Command, words: string[]): Position {
  const position: Position = { command: program, operands: 0, host: {} };
  for (const word of words) {
    const { command, option } = position;
    position.option = undefined;
    if (option) {
      if (option.long === "--data") position.host.data = word;
      if (option.long === "--url") position.host.url = word;
    } else if (word.startsWith("-") && word !== "-") {
      position.option = optionsOf(command).find(
        ({ short, long, required }) => required && [short, long].includes(word),
      );
    } else if (word !== "help" || command !== program) {
      const child = position.operands === 0 && command.commands.find((each) => each.name() === word);
      if (child) position.command = child;
      else position.operands++;
    }
  }
  return position;
}

async function candidatesAt({ command, operands, option, host }: Position, typed: string): Promise<Candidate[]> {
  if (option) return valuesOf(option, option.name(), host);
  if (typed.startsWith("-")) return optionsOf(command).map(({ long = "", description }) => [long, description]);
  const children = operands === 0 ? command.createHelp().visibleCommands(command) : [];
  if (children.length > 0) return children.map((child) => [child.name(), child.description()]);
  const argument = command.registeredArguments.find(
    ({ variadic }, index) => index === operands || (variadic && index < operands),
  );
  return argument ? valuesOf(argument, argument.name(), host) : [];
}

async function valuesOf({ argChoices }: Argument | Option, name: string, host: HostOptions): Promise<Candidate[]> {
  if (argChoices) return argChoices.map((choice) => [choice, ""]);
  return (await import("./host-values.ts")).hostValues(name, host);
}

const optionsOf = (command: Command): Option[] => [
  ...command.createHelp().visibleOptions(command),
  ...(command.parent ? optionsOf(command.parent).filter(({ long }) => ["--data", "--url"].includes(long ?? "")) : []),
];
