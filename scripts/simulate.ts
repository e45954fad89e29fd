// Runs the delegation simulation for many seeds. Prints the first failure's trace, and one line for each other.
import { parseArgs } from "node:util";
import { simulate } from "../test/simulation/simulate.ts";

const { values } = parseArgs({ options: { seeds: { type: "string" }, from: { type: "string" } } });
const [seeds, from] = [Number(values.seeds ?? 1000), Number(values.from ?? 0)];
if (![seeds, from].every((value) => Number.isSafeInteger(value) && value >= 0)) {
  console.error("--seeds and --from take whole numbers, as in: --seeds 10000 --from 0");
  process.exit(2);
}

const totals = new Map<string, number>();
let failures = 0;
for (let seed = from; seed < from + seeds; seed++) {
  const { failure, counts } = await simulate(seed);
  if (failure) console.error(failures++ === 0 ? failure : /^Seed .*/m.exec(failure)?.[0]);
  for (const [what, count] of Object.entries(counts)) totals.set(what, (totals.get(what) ?? 0) + count);
}

for (const what of [...totals.keys()].sort()) console.log(`${String(totals.get(what)).padStart(9)}  ${what}`);
console.log(`${seeds} seeds from ${from} in ${Math.round(process.uptime())} s: ${failures} failed`);
process.exitCode = failures > 0 ? 1 : 0;
