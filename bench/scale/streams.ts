// Many chats streaming at once: how late their deltas reach the clients, alone and beside heavy work.
import assert from "node:assert/strict";
import { createHistogram } from "node:perf_hooks";
import { setTimeout } from "node:timers/promises";
import { changesetUri, type Client, startTurn, userMessage } from "../../src/client/index.ts";
import { connectTo, openSession } from "../load/clients.ts";
import { promptFor } from "../load/host-process.ts";
import { slowestQuery } from "./history.ts";
import { indexed, type Site, withHost } from "./hosts.ts";
import { editFiles, sourceFiles, writeTranscript } from "./inputs.ts";
import { type Bench, count, median } from "./report.ts";

const BEAT_MS = 20;
const CLIENTS = 100;
const GOAL_MS = 100;
const WINDOW_MS = 1000;
const WINDOWS = 5;

/** Each chat is followed by one client, and they have equal shares. */
class Streams {
  chats = 0;
  readonly #clients: Client[];
  readonly #folder: string;
  readonly #delays = createHistogram();

  constructor(clients: Client[], folder: string) {
    this.#clients = clients;
    this.#folder = folder;
  }

  async growTo(chats: number): Promise<void> {
    const added = Array.from({ length: chats - this.chats }, () => this.#clients[this.chats++ % CLIENTS]!);
    const opened = await Promise.all(added.map((client) => openSession(client, this.#folder)));
    const message = userMessage(promptFor({ beatMs: BEAT_MS }));
    for (const { chat } of opened) {
      chat.onAction((action) => action.type === "chat/delta" && this.#note(action.content));
    }
    await Promise.all(opened.map(({ chat }, index) => startTurn(added[index]!, chat.uri, message)));
  }

  /** The delays in each of a few seconds, once the host has caught up, or else in each run of `work`. */
  async measure(work: () => Promise<unknown> = () => setTimeout(WINDOW_MS), runs = WINDOWS) {
    await setTimeout(2 * WINDOW_MS);
    const found = { p50: [] as number[], p99: [] as number[] };
    for (let run = 0; run < runs; run++) {
      this.#delays.reset();
      await work();
      await setTimeout(GOAL_MS); // for the deltas that it held up
      found.p50.push(this.#delays.count ? this.#delays.percentile(50) : Infinity);
      found.p99.push(this.#delays.count ? this.#delays.percentile(99) : Infinity);
    }
    return found;
  }

  #note(content: string): void {
    const nowMs = performance.timeOrigin + performance.now();
    for (const dueMs of content.trimEnd().split(" ")) {
      this.#delays.record(Math.max(1, Math.round(nowMs - Number(dueMs))));
    }
  }
}

export async function streams(bench: Bench): Promise<void> {
  await withHost(
    async (site) => {
      const heavyWork = await prepareHeavyWork(bench, site);
      const clients = await Promise.all(Array.from({ length: CLIENTS }, () => connectTo(site.host.address)));
      const load = new Streams(clients, site.sandbox.folder());
      try {
        await measureUnder(bench, load, heavyWork);
      } finally {
        for (const client of clients) client.close();
      }
    },
    await bench.largeStore(),
  );
}

async function measureUnder({ report, size }: Bench, load: Streams, heavyWork: Record<string, () => Promise<unknown>>) {
  const chats = size(1000, 200);
  const name = `${count(chats)} chats at ${1000 / BEAT_MS} deltas a second to ${CLIENTS} clients`;
  await load.growTo(chats);
  const alone = await load.measure();
  report({ figure: `${name}: p50 delay, ms`, samples: alone.p50 });
  report({ figure: `${name}: p99 delay, ms`, samples: alone.p99, atMost: GOAL_MS });
  for (const [what, work] of Object.entries(heavyWork)) {
    report({ figure: `The p99 during ${what}, ms`, samples: (await load.measure(work, 3)).p99, atMost: GOAL_MS });
  }
  for (let p99 = median(alone.p99); p99 <= GOAL_MS; p99 = median((await load.measure(undefined, 3)).p99)) {
    await load.growTo(load.chats + Math.max(250, Math.round(load.chats / 400) * 100));
  }
  const bound = load.chats === chats ? "has passed" : "passes";
  report({ figure: `Chats at which the p99 ${bound} ${GOAL_MS} ms`, samples: [load.chats] });
}

async function prepareHeavyWork({ prose, size }: Bench, { sandbox, client }: Site) {
  const [files, turns] = [size(20_000, 2000), size(2000, 200)];
  const project = sandbox.project(sourceFiles(prose, files));
  editFiles(project, prose, files);
  const channel = changesetUri((await openSession(client, project)).session.uri, { kind: "uncommitted" });
  const transcripts = Array.from({ length: 3 }, () => writeTranscript(sandbox, prose, turns));
  return {
    async searches() {
      for (const query of [slowestQuery(prose), prose.words(1), prose.words(3)]) {
        await client.request("x-hostler/search", { query });
      }
    },
    async [`a diff of ${count(files)} files`]() {
      assert.equal((await client.request("x-hostler/changes", { channel })).total.files, files);
      await client.request("x-hostler/patch", { channel });
    },
    async [`an import of ${count(turns)} turns, and their indexing`]() {
      assert.equal((await client.request("x-hostler/import", transcripts.pop()!)).addedTurns, turns);
      await indexed(client);
    },
  };
}
