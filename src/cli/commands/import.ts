import { resolve } from "node:path";
import { oneLine } from "../../client/harmless.ts";
import { type Client, formatAge, type Importable, type ImportResult, ProtocolError } from "../../client/index.ts";
import { shortId } from "../../protocol/identity.ts";
import { type HostOptions, withHost } from "../connection.ts";
import { ExitCode } from "../exit.ts";
import { note, print, printJson, printTable } from "../output.ts";

interface Options extends HostOptions {
  agent?: string;
  deleted?: boolean;
  list?: boolean;
  json?: boolean;
}

type Outcome = Pick<Importable, "provider" | "file" | "title"> & (ImportResult | { error: string });

export function main(options: Options, folder?: string): Promise<number> {
  return withHost(options, async (client) => {
    const wanted = { provider: options.agent, folder: folder && resolve(folder) };
    const { items, problems } = await client.request("x-hostler/importable", wanted);
    for (const problem of problems) note(problem, "yellow");
    if (options.list) return list(items, options);

    const passedOver = options.deleted ? [] : items.filter(({ state }) => state === "deleted");
    const due = items.filter(({ state }) => state !== "imported" && (options.deleted || state !== "deleted"));
    const outcomes: Outcome[] = [];
    for (const item of due) {
      const outcome = await importOne(client, item);
      report(outcome, `[${outcomes.push(outcome)}/${due.length}]`);
    }
    if (options.json) printJson(outcomes);
    else if (items.length === 0) print("Found no conversation that was begun in an agent's own CLI.");
    else print(summary(outcomes, items.length - due.length - passedOver.length));
    if (passedOver.length > 0) note(`Left out ${passedOver.length} that you have deleted. --deleted brings them back.`);
    return problems.length > 0 || outcomes.some((outcome) => "error" in outcome) ? ExitCode.failed : ExitCode.ok;
  });
}

function list(items: Importable[], { json }: Options): number {
  const rows = items.map((item) => [item.provider, item.state, formatAge(item.modifiedAt), item.folder, item.title]);
  if (json) printJson(items);
  else printTable(["AGENT", "STATE", "CHANGED", "FOLDER", "TITLE"], rows);
  return ExitCode.ok;
}

async function importOne(client: Client, { provider, file, title }: Importable): Promise<Outcome> {
  try {
    return { provider, file, title, ...(await client.request("x-hostler/import", { provider, file })) };
  } catch (error) {
    if (!(error instanceof ProtocolError)) throw error;
    return { provider, file, title, error: error.message };
  }
}

function report(outcome: Outcome, place: string): void {
  if ("error" in outcome) return note(`${place} ${outcome.provider}: ${outcome.error}`, "red");
  note(`${place} ${shortId(outcome.session)} ${outcome.provider}: ${oneLine(outcome.title)}`);
  for (const problem of outcome.problems) note(`  ${outcome.file}: ${problem}`, "yellow");
}

function summary(outcomes: Outcome[], unchanged: number): string {
  const added = outcomes.flatMap((outcome) => ("error" in outcome ? [] : outcome.addedTurns));
  const turns = added.reduce((sum, count) => sum + count, 0);
  return `Conversations imported: ${added.length}. Turns added: ${turns}. Already here: ${unchanged}.`;
}
