import { type Command, InvalidArgumentError, Option } from "commander";
import { USAGE_GROUPS, type UsageGroup } from "../../protocol/usage.ts";
import { filePath, nonEmpty, wholeNumber } from "../arguments.ts";
import { sinceTime, untilTime } from "../dates.ts";
import { define, examples, TARGET } from "./define.ts";

export function addHistoryCommands(program: Command): void {
  addFilters(define(program, "search", () => import("../commands/search.ts")))
    .description("search all conversations")
    .argument("<words...>", "all must occur in one turn; put -- before one that starts with a dash")
    .option("-n, --limit <count>", "how many hits to show (default: 20)", wholeNumber(1))
    .option("--json", "print them as JSON, with the ranges that matched")
    .addHelpText(
      "after",
      examples(
        "search flaky test --project . --since 7d",
        `search '"connection reset"'`,
        "search -- --force-with-lease",
      ),
    );

  addFilters(define(program, "usage", () => import("../commands/usage.ts")))
    .description("add up tokens and cost")
    .option("--by <groups>", `any of ${USAGE_GROUPS.join(", ")}, with commas between (default: day)`, usageGroups)
    .option("--json", "print it as JSON")
    .addHelpText("after", examples("usage --since 30d", "usage --by day,agent", "usage --by tree --project ."));

  define(program, "export", () => import("../commands/export.ts"))
    .description("write a session, or a whole tree, as Markdown or JSON")
    .argument("[target]", `${TARGET} (default: the session that changed last)`)
    .option("--tree", "with every session and chat that descends from it")
    .addOption(
      new Option("--format <format>", "default: JSON for a .json file, else Markdown").choices(["markdown", "json"]),
    )
    .addOption(new Option("--json", "the same as --format json").conflicts("format"))
    .option("-o, --output <file>", "write to this file, which only you can read", filePath)
    .option("--force", "replace the file if it exists")
    .addHelpText("after", examples("export 3f2a > review.md", "export 3f2a --tree -o review.json"));

  define(program, "backup", () => import("../commands/backup.ts"))
    .description("copy all conversations to one file, whether or not the host runs")
    .argument("[path]", "a file, or a folder to put a dated one in (default: this folder)", filePath)
    .option("--force", "replace the file if it exists")
    .option("--json", "print its path and size as JSON")
    .addHelpText("after", examples("backup ~/backups/", "backup ~/backups/latest.db --force"));
}

const addFilters = (command: Command): Command =>
  command
    .option("-p, --project <project>", "only this project: its name, or a path such as .", nonEmpty)
    .option("-a, --agent <agent>", "only this agent", nonEmpty)
    .option("--since <when>", "from this date or time on, or for a span such as 7d", sinceTime)
    .option("--until <when>", "through this date, or up to this time", untilTime);

function usageGroups(text: string, earlier: UsageGroup[] = []): UsageGroup[] {
  const groups = text.split(",").map((name) => {
    const group = USAGE_GROUPS.find((each) => each === name.trim().toLowerCase());
    if (!group) throw new InvalidArgumentError(`Give any of ${USAGE_GROUPS.join(", ")}.`);
    return group;
  });
  return [...new Set([...earlier, ...groups])];
}
