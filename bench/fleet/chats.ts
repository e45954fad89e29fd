// All at once, chats on every host each hand work to four other hosts, and hear how it ended.
import { runTask } from "../../src/client/index.ts";
import { MEGABYTE } from "../../src/protocol/sizes.ts";
import { percentile, timePings } from "../load/clients.ts";
import { AGENT, promptFor } from "../load/host-process.ts";
import { type BenchFleet, until } from "./bench-fleet.ts";

const CHILDREN = 4;
const CHILD_WORK = promptFor({ deltas: 40, pauseMs: 250 });

export async function runChats({ members }: BenchFleet, chats: number) {
  const parents = Math.ceil(chats / (1 + CHILDREN));
  const total = parents * (1 + CHILDREN);
  const before = await Promise.all(members.map(({ host }) => host.figures()));
  const done = new AbortController();
  const pings = timePings(members[0]!.client, done.signal);
  const startMs = performance.now();

  const tasks = Array.from({ length: parents }, (_, index) => {
    const { client, project } = members[index % members.length]!;
    const calls = Array.from({ length: CHILDREN }, (_, child): [string, object] => {
      const { name } = members[(index + 1 + (child % (members.length - 1))) % members.length]!;
      return ["create_session", { machine: name, prompt: CHILD_WORK, worktree: false }];
    });
    return runTask(client, promptFor({ calls }), { agent: AGENT, folder: project, level: "full" });
  });
  const results = await Promise.all(tasks).finally(() => done.abort());
  const finishedMs = performance.now();
  const failed = results.find(
    ({ outcome, chats }) =>
      outcome !== "completed" || chats.filter(({ phase }) => phase === "completed").length <= CHILDREN,
  );
  if (failed) throw new Error(`A task did not complete: ${JSON.stringify(failed)}`);

  for (const { client } of members) {
    const isSettled = async () => {
      const { sessions, runningTurns } = await client.request("x-hostler/status");
      return sessions === total && runningTurns === 0;
    };
    await until("every host to list every session", isSettled);
  }
  const listedMs = performance.now();
  const after = await Promise.all(members.map(({ host }) => host.figures()));
  const cpuMs = after.reduce((sum, { cpuMs }, index) => sum + cpuMs - before[index]!.cpuMs, 0);
  const residents = after.map(({ rssBytes }) => rssBytes / MEGABYTE);
  return {
    chats: total,
    seconds: Number(((finishedMs - startMs) / 1000).toFixed(1)),
    listedEverywhereAfterMs: Math.round(listedMs - finishedMs),
    hostCpuMsPerChat: Math.round(cpuMs / total),
    medianHostMegabytes: Math.round(percentile(residents, 0.5)),
    pingP95Ms: Math.round(percentile(await pings, 0.95)),
  };
}
