// Kills the real host many times under load. Ends at the first broken promise, or prints what was exercised.
import { crashes } from "../test/crashes/crashes.ts";
import { numberOptions, withBuild } from "./long-run.ts";

const { kills, seed } = numberOptions({ kills: 500, seed: 1 });
const counts = await withBuild(() => crashes(kills, seed, (done) => done % 25 === 0 && console.log(`${done} kills`)));
for (const what of Object.keys(counts).sort()) console.log(`${String(counts[what]).padStart(7)}  ${what}`);
console.log(`Seed ${seed}: every check held after each of ${kills} kills, in ${Math.round(process.uptime())} s.`);
