// Holds a real host under a steady load, and judges whether it stays level.
import { setMaxListeners } from "node:events";
import { setTimeout } from "node:timers/promises";
import { numberOptions, withBuild } from "../scripts/long-run.ts";
import { MEGABYTE } from "../src/protocol/sizes.ts";
import { Sandbox } from "../test/support/host/sandbox.ts";
import { Churn } from "./load/churn.ts";
import { connectTo, percentile, timePings } from "./load/clients.ts";
import { type Figures, HostProcess } from "./load/host-process.ts";

const SAMPLES = 9;
/** How far each figure may rise from the middle third of the run to the last. The first third is warm-up. */
const FLAT: [keyof Figures, string, unit: number, slack: number][] = [
  ["heapBytes", "heap, MB", MEGABYTE, 5],
  ["rssBytes", "RSS, MB", MEGABYTE, 25],
  ["handles", "handles", 1, 5],
  ["diskBytes", "disk, MB", MEGABYTE, 5],
];

const { minutes, chats, clients } = numberOptions({ minutes: 30, chats: 200, clients: 100 });

async function soak(host: HostProcess, folder: string): Promise<boolean> {
  const end = new AbortController();
  setMaxListeners(0, end.signal);
  const churn = new Churn(host.address, end.signal);
  const many = <T>(count: number, make: (index: number) => T) => Array.from({ length: count }, (_, at) => make(at));
  const [drivers, stalled] = [Math.ceil(clients / 5), Math.ceil(clients / 20)];
  const [pinger, ...senders] = await Promise.all(many(1 + drivers, () => connectTo(host.address)));
  const load = Promise.all([
    timePings(pinger!, end.signal),
    ...many(chats, (index) => churn.work(senders[index % drivers]!, folder)),
    ...many(stalled, () => churn.stall()),
    ...many(clients - drivers - stalled, () => churn.watch()),
  ]);

  const samples: Figures[] = [];
  while (samples.length < SAMPLES) {
    await setTimeout((minutes * 60_000) / SAMPLES);
    const sample = await churn.withoutStalled(() => host.figures());
    samples.push(sample);
    const shown = FLAT.map(([key, name, unit]) => `${name}: ${Math.round(sample[key] / unit)}`);
    console.log(`${samples.length}/${SAMPLES}  ${shown.join("  ")}`);
  }
  end.abort();
  const [pings] = await load;
  for (const client of [pinger!, ...senders]) client.close();

  const cores = samples.at(-1)!.cpuMs / (minutes * 60_000);
  const ownCores = (process.cpuUsage().user + process.cpuUsage().system) / 1e6 / process.uptime();
  console.log(`\n${minutes} minutes, ${chats} chats, ${clients} clients:`, churn.counts);
  console.log(`CPU: the host took ${cores.toFixed(2)} cores, and the clients ${ownCores.toFixed(2)}`);
  return judge(samples, pings, [...churn.errors, ...host.errors()]);
}

function judge(samples: Figures[], pings: number[], errors: string[]): boolean {
  const [median, p99, longest] = [0.5, 0.99, 1].map((share) => Math.round(percentile(pings, share)));
  const verdicts: [boolean, string][] = [
    [errors.length === 0, `errors: ${errors.length} ${errors.slice(0, 5).join("\n")}`],
    [longest! < 1000, `ping, ms: median ${median}, 99th percentile ${p99}, longest ${longest}`],
    ...FLAT.map(([key, name, unit, slack]): [boolean, string] => {
      const values = samples.map((sample) => sample[key] / unit);
      const [middle, last] = [1, 2].map((third) =>
        percentile(values.slice((third * SAMPLES) / 3).slice(0, SAMPLES / 3), 0.5),
      );
      return [
        last! <= middle! + slack,
        `${name}: ${middle!.toFixed(1)}, then ${last!.toFixed(1)} (may rise by ${slack})`,
      ];
    }),
  ];
  for (const [holds, text] of verdicts) console.log(`${holds ? "ok    " : "FAILED"}  ${text}`);
  return verdicts.every(([holds]) => holds);
}

await withBuild(async () => {
  const sandbox = new Sandbox();
  const host = await HostProcess.start(sandbox);
  try {
    process.exitCode = (await soak(host, sandbox.folder())) ? 0 : 1;
  } finally {
    await host.stop();
    sandbox.remove();
  }
});
