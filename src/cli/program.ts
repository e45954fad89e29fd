import { Command } from "commander";
import packageJson from "../../package.json" with { type: "json" };
import { oneLine } from "../client/harmless.ts";
import { nonEmpty } from "./arguments.ts";
import { EXIT_CODES_HELP } from "./exit.ts";
import { addAccessCommands } from "./groups/access.ts";
import { addAutomationCommands } from "./groups/automations.ts";
import { addCareCommands } from "./groups/care.ts";
import { addChangeCommands } from "./groups/changes.ts";
import { examples } from "./groups/define.ts";
import { addFleetCommands } from "./groups/fleet.ts";
import { addHistoryCommands } from "./groups/history.ts";
import { addHostCommands } from "./groups/host.ts";
import { addImportCommands } from "./groups/imports.ts";
import { addMcpCommand } from "./groups/mcp.ts";
import { addReplyCommands } from "./groups/replies.ts";
import { addWorkCommands } from "./groups/work.ts";

export function defineProgram(): Command {
  const program = new Command("hostler")
    .description("Runs your coding agents and lets them hand work to one another.")
    .version(packageJson.version)
    .option("--data <dir>", "the data folder (default: HOSTLER_DATA, else the platform's)", nonEmpty)
    .option("--url <url>", "a host elsewhere, with its token in HOSTLER_TOKEN or as ?tkn=", nonEmpty)
    .configureHelp({ showGlobalOptions: true })
    .configureOutput({ outputError: (text, write) => write(`${oneLine(text.replace(/^error/, "hostler"))}\n`) })
    .exitOverride()
    .addHelpText("after", examples('run --agent demo "hello"', "agents add claude", "help run"))
    .addHelpText("after", EXIT_CODES_HELP);
  addWorkCommands(program.commandsGroup("Work:"));
  addChangeCommands(program.commandsGroup("Changes:"));
  addHistoryCommands(program.commandsGroup("History:"));
  addReplyCommands(program.commandsGroup("Replies to an agent:"));
  addAutomationCommands(program.commandsGroup("While you are away:"));
  addImportCommands(program.commandsGroup("The agents' own CLIs:"));
  addHostCommands(program.commandsGroup("Agents and the host:"));
  addMcpCommand(program.commandsGroup("Agents and the host:"));
  addFleetCommands(program.commandsGroup("Agents and the host:"));
  addAccessCommands(program.commandsGroup("Access:"));
  addCareCommands(program.commandsGroup("This machine:"));
  return program.helpCommand(true);
}

export async function runProgram(argv: string[]): Promise<void> {
  const program = defineProgram();
  const { operands, unknown } = program.parseOptions(argv);
  const [first, ...rest] = operands;
  // Commander's own help command looks only at the first word, and shows the program's help for a wrong one.
  if (first === "help" && rest.length > 0) return showHelp(program, rest);
  refuseUnknownSubcommand(program, operands);
  if (operands.length + unknown.length > 0) await program.parseAsync(argv, { from: "user" });
  else await (await import("./commands/open.ts")).main(program.opts());
}

function showHelp(parent: Command, [name, ...rest]: string[]): void {
  if (name === undefined || name === "help") return parent.outputHelp();
  const command = parent.commands.find((each) => each.name() === name);
  if (command) showHelp(command, rest);
  else parent.error(`error: unknown command '${name}'. \`hostler help\` lists the commands.`);
}

/** Where a group does something by itself, as `agents` does, commander would call a wrong word an excess argument. */
function refuseUnknownSubcommand(program: Command, [first, second]: string[]): void {
  const names = program.commands.find((group) => group.name() === first)?.commands.map((each) => each.name()) ?? [];
  if (second === undefined || names.length === 0 || [...names, "help"].includes(second)) return;
  program.error(`error: unknown command '${first} ${second}'. Choose from ${names.join(", ")}.`);
}
