// What the groups of commands share. A command's code is in commands/, and loads only when it runs.
import { type Command, type CommandOptions, Option, type OptionValues } from "commander";
import { DEFAULT_PORT } from "../../config/host-record.ts";
import { PERMISSION_LEVELS } from "../../protocol/extensions.ts";
import { dollars, filePath, nonEmpty, seconds, tokenCount, wholeNumber } from "../arguments.ts";
import { agentCredential } from "../principal.ts";

type Load<Options, Args extends unknown[]> = () => Promise<{
  main: (options: Options, ...args: Args) => Promise<number | void>;
}>;

export const TARGET = "a session or chat: its id, the start of it, its URI, its link or its title";
export const TASK_TARGET = "a task's id, or a session or chat for its latest task";
export const PROMPT = 'the words to send; "-", or none, reads standard input';

export function define<Options extends OptionValues, Args extends unknown[]>(
  parent: Command,
  name: string,
  load: Load<Options, Args>,
  commandOptions?: CommandOptions,
): Command {
  const command = parent.command(name, commandOptions);
  return command.action(async () => {
    const options = command.optsWithGlobals<Options>();
    const credential = agentCredential(options);
    const code = credential
      ? await (await import("../in-agent/dispatch.ts")).runAsAgent(command, credential)
      : await (await load()).main(options, ...(command.processedArgs as Args));
    process.exitCode = code ?? 0;
  });
}

export const addSession = (command: Command): Command =>
  command
    .option("-a, --agent <name>", "the agent (default: the model's owner, else the host's default)", nonEmpty)
    .option("--cwd <dir>", "the folder to work in (default: this one)", filePath)
    .option("--worktree", "work on a new branch in a git worktree of its own")
    .addOption(
      new Option("--base <ref>", "start the worktree from this branch or commit (default: HEAD)")
        .argParser(nonEmpty)
        .implies({ worktree: true }),
    )
    .addOption(level("-p, --permissions <level>", "what it may do without asking (default: ask)"));

export const addListening = (command: Command): Command =>
  command
    .option("--port <port>", `the port; 0 takes a free one (default: ${DEFAULT_PORT})`, wholeNumber(0, 65_535))
    .option("--listen <address>", "the address to listen on (default: 127.0.0.1)", nonEmpty)
    .option("--tls-cert <file>", "serve TLS with this certificate, in PEM", filePath)
    .option("--tls-key <file>", "the certificate's key", filePath)
    .option("--behind-proxy", "listen beyond loopback without TLS, because a proxy in front supplies it");

export const addModel = (command: Command): Command =>
  command
    .option("-m, --model <model>", "a model's id or name, from `hostler models`", nonEmpty)
    .option("--effort <level>", "the model's reasoning effort, such as low or high", nonEmpty);

export const addTerms = (command: Command): Command =>
  command
    .optionsGroup("For the whole task, with all that it delegates:")
    .option("--allow-delegation", "its agents may create and message chats without asking")
    .addOption(level("--grant <level>", "they may do so up to this level, even above their own"))
    .option("--max-cost <dollars>", "pause at this cost", dollars)
    .option("--max-tokens <count>", "pause at this many tokens, such as 200k", tokenCount)
    .option("--timeout <time>", "pause after this long, such as 90s, 20m or 2h", seconds)
    .option("--max-depth <count>", "levels of delegation", wholeNumber(0))
    .option("--max-created <count>", "sessions and chats created", wholeNumber(0))
    .option("--max-running <count>", "turns running at once", wholeNumber(1))
    .option("--max-messages <count>", "messages between agents", wholeNumber(0))
    .option("--max-visits <count>", "visits to one chat along a chain of messages", wholeNumber(1))
    .optionsGroup("");

export const level = (flags: string, description: string): Option =>
  new Option(flags, description).choices(PERMISSION_LEVELS);

export const examples = (...lines: string[]): string =>
  `\nExamples:\n${lines.map((line) => `  hostler ${line}`).join("\n")}`;
