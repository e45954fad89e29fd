// Runs every fuzzer on one seed after another, until the time is up. Prints each distinct fault once.
import { Round } from "../test/fuzz/round.ts";
import { TARGETS } from "../test/fuzz/targets/index.ts";
import { numberOptions } from "./long-run.ts";

const { minutes, seed: firstSeed } = numberOptions({ minutes: 1, seed: 0 });
const cases = new Map<string, number>();
const faults = new Map<string, number>();

let seed = firstSeed;
do {
  for (const [name, target] of Object.entries(TARGETS)) {
    const round = await new Round(seed).play(target);
    cases.set(name, (cases.get(name) ?? 0) + round.cases);
    for (const { what, input } of round.faults) {
      const kind = `${name}: ${what
        .split("\n", 1)[0]
        .replaceAll(/\S*[\d/]\S*/g, "…")
        .slice(0, 120)}`;
      if (!faults.has(kind)) console.error(`Seed ${seed}, ${name}: ${what}\n  Last input: ${input}\n`);
      faults.set(kind, (faults.get(kind) ?? 0) + 1);
    }
  }
  seed++;
} while (process.uptime() < minutes * 60);

for (const [what, count] of [...cases, ...faults]) console.log(`${String(count).padStart(9)}  ${what}`);
const { user, system } = process.cpuUsage();
const time = `${Math.round(process.uptime())} s (${Math.round((user + system) / 1e6)} s of CPU)`;
console.log(`Seeds ${firstSeed} to ${seed - 1} in ${time}: ${faults.size} distinct faults`);
// A target that hung may have left work behind.
process.exit(faults.size > 0 ? 1 : 0);
