import type { Command } from "commander";
import { filePath, nonEmpty } from "../arguments.ts";
import { define, examples, TARGET } from "./define.ts";

export function addImportCommands(program: Command): void {
  define(program, "import", () => import("../commands/import.ts"))
    .description("bring in conversations begun in the Claude, Codex and Copilot CLIs")
    .argument("[dir]", "only those begun in or under this folder", filePath)
    .option("-a, --agent <name>", "only this agent's", nonEmpty)
    .option("--deleted", "also those whose sessions you have deleted")
    .option("--list", "show what there is, and import nothing")
    .option("--json", "print JSON")
    .addHelpText("after", examples("import", "import . --agent claude --list"));

  define(program, "resume-command", () => import("../commands/resume-command.ts"))
    .description("print how to go on with a chat in its agent's own CLI")
    .argument("<target>", TARGET)
    .option("--json", "print JSON")
    .addHelpText("after", examples("resume-command 3f2a"));
}
