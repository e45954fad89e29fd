import type { Command } from "commander";
import { filePath, nonEmpty } from "../arguments.ts";
import { addTerms, define, examples, level } from "./define.ts";

export function addMcpCommand(program: Command): void {
  const mcp = define(program, "mcp", () => import("../commands/mcp.ts"))
    .description("offer the host tools to an outside agent, as an MCP server on stdio")
    .option("--cwd <dir>", "the caller's folder (default: this one)", filePath)
    .option("--name <title>", "the title of its session (default: the name that the client gives)", nonEmpty)
    .addOption(level("-p, --permissions <level>", "the caller's level, which its children get too (default: ask)"))
    .option("--http", "serve nothing: print, as JSON, a URL and a token for a lasting caller")
    .addHelpText(
      "after",
      examples("mcp --permissions edits --allow-delegation --max-tokens 2M", "mcp --http --name Cursor"),
    );
  addTerms(mcp);
}
