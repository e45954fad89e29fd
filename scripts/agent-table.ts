// Writes the behaviour-by-agent table in docs/agents.md from a vitest JSON report of the conformance suite.
import { readFileSync, writeFileSync } from "node:fs";
import { basename } from "node:path";
import { fileURLToPath } from "node:url";
import { format, resolveConfig } from "prettier";

export interface Report {
  testResults: { name: string; assertionResults: TestResult[] }[];
}

interface TestResult {
  /** The first is the agent. A test of several agents at once has none, and gets no row. */
  ancestorTitles: string[];
  title: string;
  status: string;
  meta: { instead?: keyof typeof SUBSTITUTES };
}

const MARKER = "<!-- behaviours -->";
const GREEN_ONLY = "The table is made only from a whole, green run.";
const SUBSTITUTES = { host: "by the host", refused: "refused", absent: "not offered" };

/** Throws unless every behaviour passed on every agent, so that the table claims nothing that was not seen. */
export function behaviourTable({ testResults }: Report): string {
  const files = testResults.toSorted((one, other) => one.name.localeCompare(other.name));
  const results = files.flatMap((file) => file.assertionResults);
  const agents = [...new Set(results.flatMap((result) => agentOf(result) ?? []))];
  if (agents.length === 0) throw new Error("The report holds no test of an agent. Run the conformance suite first.");
  const failed = results.find((result) => !agentOf(result) && result.status !== "passed");
  if (failed) throw new Error(`"${failed.title}" did not pass. ${GREEN_ONLY}`);
  const rows = files.flatMap(({ name, assertionResults }) => {
    const area = basename(name, ".test.ts");
    if (assertionResults.length === 0) {
      throw new Error(`No test of ${area} ran. Fix the file, then run the suite again.`);
    }
    const titles = new Set(assertionResults.filter(agentOf).map(({ title }) => title));
    return [...titles].map((title) => [area, title, ...agents.map((agent) => cell(assertionResults, title, agent))]);
  });
  const heading = ["Area", "Behaviour", ...agents.map((agent) => `\`${agent}\``)];
  return [heading, heading.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}

export function withTable(page: string, table: string): string {
  const [before, , after, ...more] = page.split(MARKER);
  if (after === undefined || more.length > 0) {
    throw new Error(`The page needs two lines of ${MARKER}, around the table.`);
  }
  return `${before}${MARKER}\n\n${table}\n\n${MARKER}${after}`;
}

function agentOf({ ancestorTitles }: TestResult): string | undefined {
  return ancestorTitles[0];
}

function cell(results: TestResult[], title: string, agent: string): string {
  const result = results.find((each) => each.title === title && agentOf(each) === agent);
  if (result?.status !== "passed") {
    throw new Error(`"${title}" did not pass on ${agent}. ${GREEN_ONLY}`);
  }
  return result.meta.instead ? SUBSTITUTES[result.meta.instead] : "yes";
}

async function main(reportFile: string | undefined): Promise<void> {
  if (!reportFile) throw new Error("Usage: tsx scripts/agent-table.ts REPORT.json");
  const filepath = fileURLToPath(new URL("../docs/agents.md", import.meta.url));
  const table = behaviourTable(JSON.parse(readFileSync(reportFile, "utf8")) as Report);
  const page = withTable(readFileSync(filepath, "utf8"), table);
  writeFileSync(filepath, await format(page, { ...(await resolveConfig(filepath)), filepath }));
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  await main(process.argv[2]).catch((error: Error) => {
    console.error(error.message);
    process.exitCode = 1;
  });
}
