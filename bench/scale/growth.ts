// What a turn costs as its chat, its reply and its chat's queue grow.
import { cancelTurn, prompt, queueMessage, startTurn, userMessage } from "../../src/client/index.ts";
import { openSession } from "../load/clients.ts";
import { promptFor, type Work } from "../load/host-process.ts";
import { type Site, withHost } from "./hosts.ts";
import { type Bench, count, inTurns } from "./report.ts";

interface Cost {
  cpuMs: number;
  kilobytes: number;
}

export const growth = (bench: Bench) =>
  withHost(async (site) => {
    const { client, sandbox } = site;
    const folder = sandbox.folder();
    const newChat = async () => (await openSession(client, folder)).chat;
    const compare = (figure: string, name: string, atMost: number, [costs, floor]: Cost[][]) => {
      for (const [key, unit] of [
        ["cpuMs", "CPU, ms"],
        ["kilobytes", "KB written"],
      ] as const) {
        const [samples, floorSamples] = [costs!, floor!].map((each) => each.map((cost) => cost[key]));
        bench.report({
          figure: `${figure}: ${unit}`,
          samples: samples!,
          floor: { name, samples: floorSamples! },
          atMost,
        });
      }
    };
    const tenfold = async (what: string, usual: number, cost: (size: number) => Promise<Cost>) => {
      const costs = await inTurns(
        bench.size(5, 3),
        () => cost(10 * usual),
        () => cost(usual),
      );
      compare(`${count(10 * usual)} ${what}`, count(usual), 11, costs);
    };
    const turn = (chat, work: Work) => prompt(client, chat, promptFor(work, bench.prose.words(10)));
    const usualTurn = (chat) => turn(chat, { items: 1, text: bench.prose.words(30), deltaBytes: 100 });
    const grown = async (turns: number) => {
      const chat = await newChat();
      for (let done = 0; done < turns; done++) await usualTurn(chat);
      return chat;
    };

    const turns = bench.size(5000, 500);
    const long = await grown(turns - 1);
    const costOfNext = (chat) => costOf(site, () => usualTurn(chat));
    // The allowance is for noise.
    compare(
      `Turn ${count(turns)} of a chat`,
      "turn 5",
      1.1,
      await inTurns(
        100,
        () => costOfNext(long),
        async () => costOfNext(await grown(4)),
      ),
    );

    const costOfReply = async (work: Work) => {
      const chat = await newChat();
      return costOf(site, () => turn(chat, work)).finally(() => chat.close());
    };
    await tenfold("deltas in a reply", 2000, (deltas) => costOfReply({ deltas }));
    await tenfold("tool calls in a reply", 200, (items) => costOfReply({ items }));
    await tenfold("messages queued", 100, async (messages) => {
      const chat = await newChat();
      await startTurn(client, chat.uri, userMessage(promptFor({ beatMs: 60_000 })));
      const cost = await costOf(site, async () => {
        for (let sent = 0; sent < messages; sent++)
          await queueMessage(client, chat.uri, userMessage(bench.prose.words(10)));
      });
      await cancelTurn(client, chat.uri, chat.state.activeTurn!);
      return cost;
    });
    await tenfold("queued messages run", 100, async (messages) => {
      const chat = await newChat();
      await startTurn(client, chat.uri, userMessage(promptFor({ beatMs: 60_000 })));
      for (let sent = 0; sent < messages; sent++)
        await queueMessage(client, chat.uri, userMessage(bench.prose.words(10)));
      await cancelTurn(client, chat.uri, chat.state.activeTurn!);
      return costOf(site, async () => {
        await client.request("x-hostler/resumeInbox", { target: chat.uri });
        await chat.until(({ turns }) => turns.length > messages);
      });
    });
  });

/** A search first has the index take in what came before, and then what `work` has added. */
async function costOf({ host, client }: Site, work: () => Promise<unknown>): Promise<Cost> {
  const spent = async () => {
    while ((await client.request("x-hostler/search", { query: "0" })).indexing === "underWay");
    return host.spent();
  };
  const before = await spent();
  await work();
  const after = await spent();
  return { cpuMs: after.cpuMs - before.cpuMs, kilobytes: (after.writtenBytes - before.writtenBytes) / 1000 };
}
