// A store with a year of history, beside one that is nearly empty.
import assert from "node:assert/strict";
import { setTimeout } from "node:timers/promises";
import { prompt } from "../../src/client/index.ts";
import { MEGABYTE } from "../../src/protocol/sizes.ts";
import type { Sandbox } from "../../test/support/host/sandbox.ts";
import { promptFor } from "../load/host-process.ts";
import { type Site, withHostIn, withSandbox } from "./hosts.ts";
import type { Prose } from "./prose.ts";
import { type Bench, count, inTurns, timed } from "./report.ts";
import { TURNS_PER_SESSION, writeStore } from "./store.ts";

/** The small store holds just one page, so that both answer with as much. */
const PAGE = 50;
/** What the web UI asks for. */
const WEB_PAGE = 200;
const SETTLE_MS = 500;

export const history = (bench: Bench) =>
  withSandbox((large) =>
    withSandbox(async (small) => {
      (await bench.largeStore())(large);
      (await writeStore(small.folder(), bench.prose, PAGE))(small);
      const compare = (figure: string, [samples, floor]: number[][]) =>
        bench.report({
          figure: `${count(bench.sessions * TURNS_PER_SESSION)} turns: ${figure}`,
          samples: samples!,
          floor: { name: `${PAGE} sessions`, samples: floor! },
          atMost: 1.5,
        });

      const starts = await inTurns(bench.size(7, 2), ...[large, small].map((sandbox) => () => startUp(sandbox)));
      const each = (key: "ms" | "megabytes") => starts.map((samples) => samples.map((sample) => sample[key]));
      compare("start to `initialize` answered, ms", each("ms"));
      compare("idle RSS, MB", each("megabytes"));

      await withHostIn(large, (largeSite) =>
        withHostIn(small, async (smallSite) => {
          const uses = await Promise.all([largeSite, smallSite].map((site) => usesOf(site, bench.prose)));
          for (const figure of Object.keys(uses[0]!)) {
            compare(`${figure}, ms`, await inTurns(PAGE - 1, ...uses.map((use) => use[figure]!)));
          }
          await search(bench, largeSite);
        }),
      );
    }),
  );

function startUp(sandbox: Sandbox) {
  const startMs = performance.now();
  return withHostIn(sandbox, async ({ host }) => {
    const ms = performance.now() - startMs;
    await setTimeout(SETTLE_MS);
    return { ms, megabytes: (await host.figures()).rssBytes / MEGABYTE };
  });
}

const firstPage = ({ client }: Site, limit = PAGE) => timed(() => client.request("listSessions", { limit }));

/** Each run takes another chat, from all over the history. */
async function usesOf(site: Site, prose: Prose): Promise<Record<string, (run: number) => Promise<number>>> {
  const { client } = site;
  const { items } = await client.request("listSessions", {});
  const chatOf = (run: number) => items[Math.floor((run * items.length) / PAGE)]!.defaultChat!;
  const open = (run: number) => timed(async () => (await client.subscribe("chat", chatOf(run))).close());
  return {
    "first page of the list": () => firstPage(site),
    "opening a chat": open,
    "opening it again": open,
    async "sending a message, to its reply"(run) {
      const chat = await client.subscribe("chat", chatOf(run), { view: { turns: 1 } });
      const text = promptFor({ text: prose.words(30), deltaBytes: 1000 }, prose.words(10));
      const ms = await timed(async () => assert.equal((await prompt(client, chat, text)).state, "complete"));
      chat.close();
      return ms;
    },
  };
}

/** A doubled common word occurs nowhere, which only reading every use of the word can show. */
export const slowestQuery = ({ vocabulary: [word] }: Prose) => `"${word} ${word}"`;

async function search(bench: Bench, site: Site): Promise<void> {
  const { prose } = bench;
  const ranked = (from: number, to: number) => prose.vocabulary[from + prose.below(to - from)]!;
  const queries: Record<string, () => string> = {
    "a rare word": () => ranked(10_000, 50_000),
    "a common word": () => ranked(0, 100),
    "three common words": () => [1, 2, 3].map(() => ranked(0, 100)).join(" "),
    "a phrase": () => `"${ranked(0, 10)} ${ranked(10, 100)}"`,
    "a phrase of the commonest word that occurs nowhere": () => slowestQuery(prose),
  };
  for (const [name, query] of Object.entries(queries)) {
    const find = () => timed(() => site.client.request("x-hostler/search", { query: query() }));
    const [samples, pages] = await inTurns(bench.size(30, 10), find, () => firstPage(site, WEB_PAGE));
    const floor = { name: `a page of ${WEB_PAGE} sessions`, samples: pages! };
    bench.report({ figure: `Search for ${name}, ms`, samples: samples!, floor, atMost: 10 });
  }
}
