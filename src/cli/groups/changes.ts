import { type Command, Option } from "commander";
import { nonEmpty, turnScope } from "../arguments.ts";
import { define, examples, TARGET } from "./define.ts";

export function addChangeCommands(program: Command): void {
  define(program, "diff", () => import("../commands/diff.ts"))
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

  define(program, "merge", () => import("../commands/merge.ts"))
    .description("merge a session's worktree into its base; a conflict changes nothing")
    .argument("<target>", TARGET)
    .option("-m, --message <text>", "for the commit (default: the session's title)", nonEmpty)
    .option("--json", "print JSON")
    .addHelpText("after", examples('merge 3f2a -m "Add retries"'));
}
