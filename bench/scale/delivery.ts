// How long merging holds a delta back, at the pace of a real model.
import { setTimeout } from "node:timers/promises";
import { cancelTurn, startTurn, userMessage } from "../../src/client/index.ts";
import { connectTo, openSession, percentile } from "../load/clients.ts";
import { promptFor } from "../load/host-process.ts";
import { type Site, withHost } from "./hosts.ts";
import { type Bench, median } from "./report.ts";

const TOKENS_A_SECOND = [50, 100, 200];
const GOAL_MS = 20;
const ASKED_FOR_MS = 8;
const WINDOW_MS = 1000;

export async function delivery({ report, size }: Bench): Promise<void> {
  const windows = size(5, 2);
  await withHost(async (site) => {
    for (const pace of TOKENS_A_SECOND) {
      const unmerged = (await delaysAt(site, pace, 0, windows)).map(median);
      report({ figure: `${pace} tokens a second, not merged: delay, ms`, samples: unmerged });
      for (const maxLatencyMs of [undefined, ASKED_FOR_MS]) {
        const longest = (await delaysAt(site, pace, maxLatencyMs, windows)).map((delays) => percentile(delays, 1));
        const how = maxLatencyMs === undefined ? "by default" : `with maxLatencyMs ${maxLatencyMs}`;
        report({
          figure: `${pace} tokens a second, ${how}: the most added to any delta in a second, ms`,
          samples: longest.map((delay) => delay - median(unmerged)),
          atMost: maxLatencyMs ?? GOAL_MS,
        });
      }
    }
  });
}

/** For each second, the time from when each delta was due until its client had it. The first second is warm-up. */
async function delaysAt(
  { host, sandbox, client }: Site,
  pace: number,
  maxLatencyMs: number | undefined,
  windows: number,
) {
  const { chat } = await openSession(client, sandbox.folder());
  const watcher = await connectTo(host.address);
  const delays: number[][] = [[]];
  (await watcher.subscribe("chat", chat.uri, { delivery: { maxLatencyMs } })).onAction((action) => {
    if (action.type !== "chat/delta") return;
    const nowMs = performance.timeOrigin + performance.now();
    for (const dueMs of action.content.trimEnd().split(" ")) delays.at(-1)!.push(nowMs - Number(dueMs));
  });
  await startTurn(client, chat.uri, userMessage(promptFor({ beatMs: 1000 / pace })));
  while (delays.length <= windows + 1) delays.push(await setTimeout(WINDOW_MS, []));
  await cancelTurn(client, chat.uri, chat.state.activeTurn!);
  watcher.close();
  return delays.slice(1, -1);
}
