import { fileURLToPath } from "node:url";
import { oneLine } from "../../client/harmless.ts";
import { type AutomationEntry, conditionOf, lastSkipOf, type RunSummary, termsIn } from "../../client/index.ts";
import { shortId } from "../../protocol/identity.ts";
import { textField } from "../../protocol/json.ts";
import type { HostOptions } from "../connection.ts";
import { commandLine } from "../format.ts";
import { alignColumns, note, print, printJson, printTable, shorten } from "../output.ts";
import { describeNext, describeTriggers, timeIn } from "../schedules/describe.ts";
import { withSchedule } from "../schedules/find.ts";

export function main(options: HostOptions & { json?: boolean }, spelling: string): Promise<void> {
  return withSchedule(options, spelling, async (_, entry) => {
    if (options.json) return printJson(entry);
    const facts = Object.entries(factsOf(entry)).flatMap(([name, value]) => (value ? [[name, oneLine(value)]] : []));
    for (const line of alignColumns(facts)) print(line);
    print(`\n${entry.definition.message.text}\n`);
    const [latest] = entry.runs;
    if (!latest) return print("It has not run yet.");
    printTable(
      ["RUN", "STARTED", "BY", "STATUS", "SESSION", "ERROR"],
      entry.runs.map((run) => rowOf(entry, run)),
    );
    if (latest.primarySession) {
      note(`See a run with \`${commandLine(options, "wait", shortId(latest.resource))}\`.`, "dim");
    }
  });
}

function factsOf(entry: AutomationEntry): Record<string, string | undefined> {
  const { title, message, session, triggers } = entry.definition;
  const [folder] = session.workingDirectories ?? [];
  const { limits, allowDelegation, grantLevel } = termsIn(message);
  const maxRuns = conditionOf(entry.definition, "afterRuns")?.max;
  const until = conditionOf(entry.definition, "afterDate")?.date;
  const skipped = lastSkipOf(entry);
  return {
    Name: title,
    Id: shortId(entry.resource),
    When: describeTriggers(entry),
    "Next run": describeNext(entry),
    "If missed": triggers[0] && (triggers[0].misfirePolicy === "skip" ? "skip" : "run once"),
    "Last skipped": skipped && `${timeIn(entry, skipped.time)}: ${skipped.reason}`,
    "Runs used": maxRuns ? `${entry.runCount} of ${maxRuns}` : undefined,
    Until: until && timeIn(entry, until),
    Agent: session.provider,
    Model: (message.model ?? session.model)?.id,
    Folder: folder?.startsWith("file:") ? fileURLToPath(folder) : folder,
    Worktree:
      session.config?.isolation === "worktree" ? `from ${textField(session.config, "branch") || "HEAD"}` : undefined,
    Permissions: textField(session.config, "permissionLevel") || "ask",
    Delegation: grantLevel ? `allowed, up to ${grantLevel}` : allowDelegation ? "allowed" : undefined,
    Limits: Object.entries(limits ?? {})
      .map((limit) => limit.join(" "))
      .join(", "),
  };
}

function rowOf(entry: AutomationEntry, { resource, origin, lifecycle, primarySession }: RunSummary): string[] {
  return [
    shortId(resource),
    timeIn(entry, lifecycle.createdAt),
    origin.kind === "manual" ? "hand" : origin.catchUp ? "catch-up" : "schedule",
    lifecycle.status,
    primarySession ? shortId(primarySession) : "-",
    lifecycle.status === "failed" ? shorten(lifecycle.error.message, 100) : "",
  ];
}
