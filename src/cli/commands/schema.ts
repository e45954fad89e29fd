import { readFileSync } from "node:fs";
import { printResult } from "../output.ts";

/** The build writes it beside the bundles. */
const SCHEMA = new URL("config.schema.json", import.meta.url);

export async function main(options: { json?: boolean }): Promise<void> {
  printResult(options, JSON.parse(readFileSync(SCHEMA, "utf8")), SCHEMA.href);
}
