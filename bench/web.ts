// The web UI in Chromium against a real host: script for the first screen, opening a long chat, and typing under load.
import { buildWeb } from "../scripts/build-web.ts";
import { numberOptions, withBuild } from "../scripts/long-run.ts";
import { Sandbox } from "../test/support/host/sandbox.ts";
import { launchBrowser } from "../test/support/web/browser.ts";
import { connectTo, percentile } from "./load/clients.ts";
import { HostProcess } from "./load/host-process.ts";
import { seedChat, startStreaming } from "./web/chats.ts";
import { scriptKilobytes, timeToOpen, typeIn } from "./web/measures.ts";

const options = numberOptions({ turns: 5000, streams: 10, runs: 7, keys: 300 });
const SHORT_TURNS = 10;

async function measure(): Promise<void> {
  await buildWeb(process.env.HOSTLER_TEST_BUILD!);
  const sandbox = new Sandbox();
  const host = await HostProcess.start(sandbox);
  const client = await connectTo(host.address);
  const browser = await launchBrowser();
  try {
    const site = { browser, ...host.address };
    const folder = sandbox.folder();
    const other = await seedChat(client, folder, 1);
    const short = await seedChat(client, folder, SHORT_TURNS);
    const long = await seedChat(client, folder, options.turns);

    console.log("Gzipped script fetched for the first screen (goal: under 200 KB)");
    console.log(`  the home page: ${(await scriptKilobytes(site, "/")).page} KB`);
    const { page, worker } = await scriptKilobytes(site, short.path);
    console.log(`  a chat: ${page} KB, and once it is shown, ${worker} KB in a worker to colour its code`);

    const [shortTimes, longTimes]: number[][] = [[], []];
    for (let run = 0; run < options.runs; run++) {
      shortTimes.push(await timeToOpen(site, other.path, short));
      longTimes.push(await timeToOpen(site, other.path, long));
    }
    const [shortMs, longMs] = [shortTimes, longTimes].map((times) => percentile(times, 0.5));
    console.log(`From a click until a chat's last turn is painted, median of ${options.runs} (goal: within 2x)`);
    console.log(`  ${SHORT_TURNS} turns: ${shortMs.toFixed(0)} ms`);
    console.log(`  ${options.turns} turns: ${longMs.toFixed(0)} ms, ${(longMs / shortMs).toFixed(2)}x`);

    const streaming = await startStreaming(client, folder, options.streams);
    const { tasks, streamed } = await typeIn(site, streaming[0], options.keys);
    const longest = (key: "wallMs" | "cpuMs") =>
      percentile(
        tasks.map((task) => task[key]),
        1,
      ).toFixed(1);
    console.log(`Typing ${options.keys} keys while ${options.streams} chats stream (goal: no task over 50 ms)`);
    console.log(`  longest of ${tasks.length} tasks: ${longest("wallMs")} ms, or ${longest("cpuMs")} ms of CPU time`);
    console.log(`  over 50 ms: ${tasks.filter(({ wallMs }) => wallMs > 50).length}`);
    console.log(`  the open chat grew by ${streamed} characters meanwhile`);
  } finally {
    await browser.close();
    client.close();
    await host.stop();
    sandbox.remove();
  }
}

await withBuild(measure);
