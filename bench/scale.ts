// How the host holds up as the work grows. It prints a Markdown table for each section.
import { mkdirSync, realpathSync } from "node:fs";
import { availableParallelism, cpus } from "node:os";
import { parseArgs } from "node:util";
import { withBuild } from "../scripts/long-run.ts";
import { commands } from "./scale/commands.ts";
import { delivery } from "./scale/delivery.ts";
import { features } from "./scale/features/features.ts";
import { growth } from "./scale/growth.ts";
import { history } from "./scale/history.ts";
import { withSandbox } from "./scale/hosts.ts";
import { Prose } from "./scale/prose.ts";
import { type Bench, TABLE_HEAD, tableRow } from "./scale/report.ts";
import { writeStore } from "./scale/store.ts";
import { streams } from "./scale/streams.ts";

const SECTIONS: Record<string, (bench: Bench) => Promise<void>> = {
  history,
  growth,
  streams,
  delivery,
  commands,
  features,
};
const USAGE = `npm run bench -- --seed N [--small] [--store DIR] [${Object.keys(SECTIONS).join("] [")}]`;

function readArguments() {
  try {
    const { values, positionals } = parseArgs({
      options: { seed: { type: "string" }, small: { type: "boolean" }, store: { type: "string" } },
      allowPositionals: true,
    });
    if (!/^\d{1,9}$/.test(values.seed ?? "")) throw new Error("--seed takes a whole number.");
    const unknown = positionals.find((name) => !Object.hasOwn(SECTIONS, name));
    if (unknown !== undefined) throw new Error(`There is no section "${unknown}".`);
    if (values.store) mkdirSync(values.store, { recursive: true });
    return { ...values, seed: Number(values.seed), names: positionals.length ? positionals : Object.keys(SECTIONS) };
  } catch (error) {
    console.error(`${(error as Error).message}\nUsage: ${USAGE}`);
    return process.exit(2);
  }
}

const { seed, small, store, names } = readArguments();
const sessions = small ? 200 : 10_000;
console.log(`Seed ${seed}, on ${availableParallelism()} cores of ${cpus()[0]?.model}, Node ${process.versions.node}.`);

await withBuild(() =>
  withSandbox(async (scratch) => {
    const storeFolder = store ? realpathSync(store) : scratch.folder();
    for (const name of names) {
      const startMs = performance.now();
      console.log(`\n### ${name}\n\n${TABLE_HEAD}`);
      await SECTIONS[name]!({
        // Each has its own, so that its data does not depend on which sections ran before.
        prose: new Prose(seed),
        size: (full, reduced) => (small ? reduced : full),
        sessions,
        largeStore: () => writeStore(storeFolder, new Prose(seed), sessions),
        report: (row) => console.log(tableRow(row)),
      }).catch((error) => {
        console.error(`The section ${name} failed:`, error);
        process.exitCode = 1;
      });
      console.error(`(${name} took ${Math.round((performance.now() - startMs) / 1000)} s)`);
    }
  }),
);
