import { CommanderError } from "commander";
import { oneLine } from "../client/harmless.ts";
import { messageOf } from "../protocol/errors.ts";
import { ExitCode, ExitError } from "./exit.ts";
import { note } from "./output.ts";
import { runProgram } from "./program.ts";

function report(error: unknown): number {
  // Commander has printed its help, version or complaint already.
  if (error instanceof CommanderError) return error.exitCode === 0 ? ExitCode.ok : ExitCode.usage;
  note(`hostler: ${oneLine(messageOf(error))}`, "red");
  return error instanceof ExitError ? error.exitCode : ExitCode.failed;
}

process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  process.exit(error.code === "EPIPE" ? ExitCode.closedPipe : report(error));
});
// With nobody left to read the notes, the result and the exit code still count.
process.stderr.on("error", () => {});

// Node exits with 0 when it runs out of work, even if a command is still waiting.
const unfinished = () => (process.exitCode = ExitCode.failed);
process.once("beforeExit", unfinished);
void runProgram(process.argv.slice(2))
  .catch((error: unknown) => (process.exitCode = report(error)))
  .finally(() => process.off("beforeExit", unfinished));
