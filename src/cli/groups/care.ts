// Setting up this machine, and finding out what is wrong with it.
import { Argument, type Command, Option } from "commander";
import { repeated, wholeNumber } from "../arguments.ts";
import { addListening, define, examples } from "./define.ts";

export function addCareCommands(program: Command): void {
  define(program, "doctor", () => import("../commands/doctor.ts"))
    .description("check the agents, git, the port, the data folder and the settings, and say how to mend each")
    .option("--json", "print JSON")
    .addHelpText("after", examples("doctor", "doctor --json"));

  define(program, "logs", () => import("../commands/logs.ts"))
    .description("print the end of the host's log")
    .option("-n, --lines <count>", "how many entries (default: 50)", wholeNumber(0))
    .option("-f, --follow", "go on printing new ones")
    .addOption(new Option("--level <level>", "only this level and above").choices(["debug", "info", "warn", "error"]))
    .option("--json", "print one JSON object a line")
    .addHelpText("after", examples("logs --level warn", "logs -f --json"));

  addServiceCommands(
    program
      .command("service")
      .description("have systemd or launchd run the host whenever you are logged in")
      .addHelpText("after", examples("service install", "service uninstall")),
  );

  define(program, "schema", () => import("../commands/schema.ts"))
    .description('print the address of the JSON schema of config.jsonc, for its "$schema"')
    .option("--json", "print the schema itself")
    .addHelpText("after", examples("schema", "schema --json > config.schema.json"));

  // Neither of these acts on a host, so they are the same in an agent's shell.
  program
    .command("completion")
    .description("print the script that completes commands, options and session ids")
    .addArgument(new Argument("<shell>").choices(["bash", "zsh", "fish"]))
    .addHelpText("after", examples("completion fish > ~/.config/fish/completions/hostler.fish", "completion bash"))
    .action(async (shell) => (await import("../completion/scripts.ts")).printScript(shell));
  program
    .command("__complete", { hidden: true })
    .argument("[words...]")
    .action(async (words) => (await import("../completion/candidates.ts")).printCandidates(program, words));
}

function addServiceCommands(service: Command): void {
  addListening(define(service, "install", () => import("../commands/service-install.ts")))
    .description("write the service and start it, in place of any host that runs")
    .option("--env <name>", "copy this variable's value into the service's file; repeat it", repeated)
    .option("--force", "even if that interrupts running turns")
    .option("--print", "print the file, and change nothing")
    .option("--json", "print JSON")
    .addHelpText("after", examples("service install", "service install --env ANTHROPIC_API_KEY --port 7800"));

  define(service, "uninstall", () => import("../commands/service-uninstall.ts"))
    .description("stop the service and remove it; your sessions are kept")
    .option("--force", "even if that interrupts running turns")
    .option("--json", "print JSON")
    .addHelpText("after", examples("service uninstall"));
}
