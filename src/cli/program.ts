// Every command's arguments and help. Its code is in commands/, and loads only when it runs.
import { Command, Option, type OptionValues } from "commander";
import packageJson from "../../package.json" with { type: "json" };
import { DEFAULT_PORT } from "../config/host-record.ts";
import { PERMISSION_LEVELS } from "../protocol/extensions.ts";
import { dollars, nonEmpty, seconds, tokenCount, turnScope, wholeNumber } from "./arguments.ts";
import { oneLine } from "./output.ts";

type Load<Options, Args extends unknown[]> = () => Promise<{
  main: (options: Options, ...args: Args) => Promise<number | void>;
}>;

const TARGET = "a session or chat: its id, the start of it, its URI or its link";
const TASK_TARGET = "a task's id, or a session or chat for its latest task";
const PROMPT = 'the words to send; "-", or none, reads standard input';

export async function runProgram(argv: string[]): Promise<void> {
  const program = new Command("hostler")
    .description("Runs your coding agents and lets them hand work to one another.")
    .version(packageJson.version)
    .option("--data <dir>", "the data folder (default: HOSTLER_DATA, else the platform's)", nonEmpty)
    .option("--url <url>", "a host elsewhere, with its token in HOSTLER_TOKEN or as ?tkn=", nonEmpty)
    .configureHelp({ showGlobalOptions: true })
    .configureOutput({ outputError: (text, write) => write(`${oneLine(text.replace(/^error/, "hostler"))}\n`) })
    .exitOverride()
    .addHelpText("after", examples('run --agent demo "hello"', "agents add claude", "help run"));
  addWorkCommands(program.commandsGroup("Work:"));
  addChangeCommands(program.commandsGroup("Changes:"));
  addReplyCommands(program.commandsGroup("Replies to an agent:"));
  addHostCommands(program.commandsGroup("Agents and the host:"));
  program.helpCommand(true);

  const { operands, unknown } = program.parseOptions(argv);
  if (operands.length + unknown.length > 0) await program.parseAsync(argv, { from: "user" });
  else await (await import("./commands/status.ts")).startAndShow(program.opts());
}

function addWorkCommands(program: Command): void {
  const run = define(program, "run", () => import("./commands/run.ts"))
    .description("give a new session a task, and follow it to its end")
    .argument("[prompt...]", PROMPT)
    .option("-a, --agent <name>", "the agent (default: the model's owner, else the host's default)", nonEmpty)
    .option("--cwd <dir>", "the folder to work in (default: this one)", nonEmpty)
    .option("--worktree", "work on a new branch in a git worktree of its own")
    .addOption(
      new Option("--base <ref>", "start the worktree from this branch or commit (default: HEAD)")
        .argParser(nonEmpty)
        .implies({ worktree: true }),
    )
    .addOption(level("-p, --permissions <level>", "what it may do without asking (default: ask)"))
    .option("-d, --detach", "print the session's id and return at once")
    .option("--json", "print one JSON object in place of the reply")
    .addHelpText(
      "after",
      examples(
        'run --agent claude --permissions edits "Fix the failing test"',
        'run --allow-delegation --max-cost 5 --timeout 2h "Have Codex review each module"',
        'run "Review this diff:" - < change.diff',
      ),
    );
  addTerms(addModel(run));

  const send = define(program, "send", () => import("./commands/send.ts"))
    .description("send a chat a message, which queues if it is busy")
    .argument("<target>", TARGET)
    .argument("[prompt...]", PROMPT)
    .option("--steer", "hand it to the running turn")
    .option("-w, --wait", "follow it as `run` does")
    .option("--json", "print one JSON object")
    .addHelpText("after", examples('send 3f2a --wait "Now add tests"', 'send 3f2a --steer "Leave the API alone"'));
  addTerms(addModel(send));

  define(program, "ls", () => import("./commands/ls.ts"))
    .description("list the sessions, most recently changed first")
    .option("-n, --limit <count>", "list no more than this", wholeNumber(1))
    .option("--json", "print JSON");

  define(program, "tree", () => import("./commands/tree.ts"))
    .description("draw a task's chats with their state, tokens and cost")
    .argument("[target]", `${TASK_TARGET} (default: the session that changed last)`)
    .option("--once", "do not keep it up to date at a terminal")
    .option("--json", "print JSON");

  define(program, "wait", () => import("./commands/wait.ts"))
    .description("follow a task until it is quiet, and exit as `run` would")
    .argument("<target>", TASK_TARGET)
    .option("--json", "print one JSON object in place of the reply")
    .addHelpText("after", examples('wait "$(hostler run --detach "Update the docs")"'));

  define(program, "cancel", () => import("./commands/cancel.ts"))
    .description("cancel a chat's turn and hold its inbox")
    .argument("<target>", TARGET)
    .option("--tree", "stop its whole task");

  define(program, "resume", () => import("./commands/resume.ts"))
    .description("take up an interrupted turn, and let a held inbox run")
    .argument("<target>", TARGET)
    .option("-w, --wait", "follow it as `run` does");

  const extend = define(program, "extend", () => import("./commands/extend.ts"))
    .description("change what a task may use; by itself, double the limit that it reached")
    .argument("<target>", TASK_TARGET)
    .addHelpText("after", examples("extend 3f2a", "extend 3f2a --max-cost 10 --grant edits"));
  addTerms(extend);

  define(program, "rm", () => import("./commands/rm.ts"))
    .description("delete sessions or peer chats, with their history")
    .argument("<targets...>", TARGET);
}

function addChangeCommands(program: Command): void {
  define(program, "diff", () => import("./commands/diff.ts"))
    .description("print what a session has changed, as a patch")
    .argument("[target]", `${TARGET} (default: the session that changed last)`)
    .addOption(
      new Option("--turn <turn>", "only one turn: its number, its id or `last`; A..B is from the end of A to that of B")
        .argParser(turnScope)
        .conflicts(["branch", "uncommitted"]),
    )
    .addOption(new Option("--branch", "all that differs from the base branch").conflicts("uncommitted"))
    .option("--uncommitted", "all that differs from the last commit")
    .option("--stat", "list the files, with their counts of lines")
    .option("--json", "list them as JSON")
    .addHelpText("after", examples("diff 3f2a --stat", "diff 3f2a --turn last", "diff 3f2a > work.patch"));

  define(program, "merge", () => import("./commands/merge.ts"))
    .description("merge a session's worktree into its base; a conflict changes nothing")
    .argument("<target>", TARGET)
    .option("-m, --message <text>", "for the commit (default: the session's title)", nonEmpty)
    .addHelpText("after", examples('merge 3f2a -m "Add retries"'));
}

function addReplyCommands(program: Command): void {
  const confirmation = (command: Command) =>
    command
      .argument("<target>", TARGET)
      .option("--call <id>", "the tool call, where several wait")
      .addOption(new Option("--all", "every call that waits there now").conflicts("call"));

  confirmation(define(program, "approve", () => import("./commands/approve.ts")))
    .description("allow a tool call that waits for you")
    .addOption(new Option("--for <span>", "also allow the like of it from now on").choices(["session", "task"]))
    .addHelpText("after", examples("approve 3f2a", "approve 3f2a --for task"));

  confirmation(define(program, "deny", () => import("./commands/deny.ts")))
    .description("refuse a tool call that waits for you")
    .option("--reason <text>", "what to tell the agent")
    .addHelpText("after", examples('deny 3f2a --reason "Use the staging database"'));

  define(program, "answer", () => import("./commands/answer.ts"))
    .description("reply to an agent's question")
    .argument("<target>", TARGET)
    .argument("[answers...]", "one for each question: text, or options by number or label, with commas between")
    .option("--decline", "give no answer")
    .addHelpText("after", examples("answer 3f2a 2", 'answer 3f2a 1,3 "by Friday"'));
}

function addHostCommands(program: Command): void {
  const agents = define(program, "agents", () => import("./commands/agents.ts"))
    .description("list the agents and whether each is ready")
    .option("--json", "print JSON");
  define(agents, "add", () => import("./commands/agents-add.ts"))
    .description("install an agent's runtime from npm, at the tested version")
    .argument("<name>", "claude, codex, copilot or opencode");

  define(program, "models", () => import("./commands/models.ts"))
    .description("list the models")
    .option("-a, --agent <name>", "only this agent's", nonEmpty)
    .option("--refresh", "ask the runtimes afresh")
    .option("--json", "print JSON");

  define(program, "trust", () => import("./commands/trust.ts"))
    .description("let a folder's own hooks and MCP servers run")
    .argument("[dir]", "the folder (default: this one)")
    .option("--revoke", "take the trust back");

  define(program, "vscode", () => import("./commands/vscode.ts"))
    .description("connect your VS Code to the host")
    .option("--settings <file>", "the settings.json to edit (default: that of each VS Code found)", nonEmpty)
    .addOption(new Option("--print", "print the settings, and edit nothing").conflicts(["settings", "remove"]))
    .option("--remove", "take the host out of the settings");

  define(program, "serve", () => import("./commands/serve.ts"))
    .description("run the host in the foreground")
    .option("--port <port>", `the port; 0 takes a free one (default: ${DEFAULT_PORT})`, wholeNumber(0, 65_535))
    .option("--listen <address>", "the address to listen on (default: 127.0.0.1)", nonEmpty)
    .addOption(new Option("--background").hideHelp())
    .addHelpText("after", examples("serve --port 0 --data ./scratch"));

  define(program, "status", () => import("./commands/status.ts"))
    .description("show whether a host runs, and where")
    .option("--json", "print JSON");

  define(program, "stop", () => import("./commands/stop.ts")).description("stop the host, interrupting its turns");
}

function define<Options extends OptionValues, Args extends unknown[]>(
  parent: Command,
  name: string,
  load: Load<Options, Args>,
): Command {
  const command = parent.command(name);
  return command.action(async () => {
    const { main } = await load();
    process.exitCode = (await main(command.optsWithGlobals<Options>(), ...(command.processedArgs as Args))) ?? 0;
  });
}

const addModel = (command: Command): Command =>
  command
    .option("-m, --model <model>", "a model's id or name, from `hostler models`", nonEmpty)
    .option("--effort <level>", "the model's reasoning effort, such as low or high", nonEmpty);

const addTerms = (command: Command): Command =>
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

const level = (flags: string, description: string): Option => new Option(flags, description).choices(PERMISSION_LEVELS);

const examples = (...lines: string[]): string => `\nExamples:\n${lines.map((line) => `  hostler ${line}`).join("\n")}`;
