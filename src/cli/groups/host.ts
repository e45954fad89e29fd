import { type Command, Option } from "commander";
import { filePath, nonEmpty } from "../arguments.ts";
import { addListening, define, examples } from "./define.ts";

export function addHostCommands(program: Command): void {
  const agents = define(program, "agents", () => import("../commands/agents.ts"))
    .description("list the agents and whether each is ready")
    .option("--json", "print JSON")
    .addHelpText("after", examples("agents", "agents add codex"));
  define(agents, "add", () => import("../commands/agents-add.ts"))
    .description("install an agent's runtime from npm, at the tested version")
    .argument("<name>", "claude, codex, copilot or opencode")
    .option("--json", "print JSON")
    .addHelpText("after", examples("agents add claude"));

  define(program, "models", () => import("../commands/models.ts"))
    .description("list the models")
    .option("-a, --agent <name>", "only this agent's", nonEmpty)
    .option("--refresh", "ask the runtimes afresh")
    .option("--json", "print JSON")
    .addHelpText("after", examples("models --agent codex", "models --refresh --json"));

  define(program, "trust", () => import("../commands/trust.ts"))
    .description("let a folder's own hooks and MCP servers run")
    .argument("[dir]", "the folder (default: this one)", filePath)
    .option("--revoke", "take the trust back")
    .option("--json", "print JSON")
    .addHelpText("after", examples("trust", "trust ~/shop --revoke"));

  define(program, "vscode", () => import("../commands/vscode.ts"))
    .description("connect your VS Code to the host")
    .option("--settings <file>", "the settings.json to edit (default: that of each VS Code found)", filePath)
    .addOption(new Option("--print", "print the settings, and edit nothing").conflicts(["settings", "remove"]))
    .option("--remove", "take the host out of the settings")
    .option("--json", "print JSON")
    .addHelpText("after", examples("vscode", "vscode --print"));

  addListening(define(program, "serve", () => import("../commands/serve.ts")))
    .description("run the host in the foreground")
    .addOption(new Option("--background").hideHelp())
    .addHelpText(
      "after",
      examples("serve --port 0 --data ./scratch", "serve --listen 0.0.0.0 --tls-cert cert.pem --tls-key key.pem"),
    );

  define(program, "status", () => import("../commands/status.ts"))
    .description("show whether a host runs, and where")
    .option("--json", "print JSON")
    .addHelpText("after", examples("status", "status --json"));

  define(program, "stop", () => import("../commands/stop.ts"))
    .description("stop the host, interrupting its turns")
    .option("--json", "print JSON")
    .addHelpText("after", examples("stop"));
}
