// What a turn costs as its chat, its reply and its chat's queue grow.
import { cancelTurn, prompt, queueMessage, startTurn, type Subscription, userMessage } from "../../src/client/index.ts";
import { openSession } from "../load/clients.ts";
import { promptFor, type Work } from "../load/host-process.ts";
import { indexed, type Site, withHost } from "./hosts.ts";
import { type Bench, count, inTurns } from "./report.ts";

type Chat = Subscription<"chat">;
type Cost = Record<"CPU, ms" | "KB written", number>;

const NOISE = 1.1;

export const growth = (bench: Bench) =>
  withHost(async (site) => {
    await longChat(bench, site);
    const tenfold = async (what: string, usual: number, cost: (size: number) => Promise<Cost>) => {
      const costs = await inTurns(bench.size(5, 2), ...[10 * usual, usual].map((size) => () => cost(size)));
      compare(bench, `${count(10 * usual)} ${what}`, count(usual), 11, costs);
    };
    const ofReply = (work: Work) =>
      inNewChat(site, (chat) => costOf(site, () => prompt(site.client, chat, promptFor(work))));
    await tenfold("deltas in a reply", 2000, (deltas) => ofReply({ deltas }));
    await tenfold("tool calls in a reply", 200, (items) => ofReply({ items }));
    await tenfold("messages queued and run", 100, (messages) =>
      inNewChat(site, (chat) => costOf(site, () => workOff(bench, site, chat, messages))),
    );
  });

async function longChat(bench: Bench, site: Site): Promise<void> {
  const { prose } = bench;
  const turn = (chat: Chat) =>
    prompt(site.client, chat, promptFor({ items: 1, text: prose.words(30), deltaBytes: 100 }, prose.words(10)));
  const after = async (chat: Chat, turns: number) => {
    for (let done = 0; done < turns; done++) await turn(chat);
    return costOf(site, () => turn(chat));
  };
  const turns = bench.size(5000, 500);
  const costs = await inNewChat(site, (long) =>
    inTurns(
      100,
      (run) => after(long, run === 0 ? turns - 2 : 0),
      () => inNewChat(site, (chat) => after(chat, 4)),
    ),
  );
  compare(bench, `Turn ${count(turns)} of a chat`, "turn 5", NOISE, costs);
}

async function workOff({ prose }: Bench, { client }: Site, chat: Chat, messages: number): Promise<void> {
  await startTurn(client, chat.uri, userMessage(promptFor({ beatMs: 60_000 })));
  for (let sent = 0; sent < messages; sent++) await queueMessage(client, chat.uri, userMessage(prose.words(10)));
  await cancelTurn(client, chat.uri, chat.state.activeTurn!);
  await client.request("x-hostler/resumeInbox", { target: chat.uri });
  await chat.until(({ turns }) => turns.length > messages);
}

async function inNewChat<Result>({ client, sandbox }: Site, use: (chat: Chat) => Promise<Result>): Promise<Result> {
  const { session, chat } = await openSession(client, sandbox.home);
  session.close();
  return use(chat).finally(() => chat.close());
}

/** With the indexing of what `work` adds, and of nothing that came before. */
async function costOf({ host, client }: Site, work: () => Promise<unknown>): Promise<Cost> {
  const spent = () => indexed(client).then(() => host.spent());
  const before = await spent();
  await work();
  const after = await spent();
  return { "CPU, ms": after.cpuMs - before.cpuMs, "KB written": (after.writtenBytes - before.writtenBytes) / 1000 };
}

function compare({ report }: Bench, figure: string, name: string, atMost: number, costs: Cost[][]): void {
  for (const unit of ["CPU, ms", "KB written"] as const) {
    const [samples, floor] = costs.map((each) => each.map((cost) => cost[unit]));
    report({ figure: `${figure}: ${unit}`, samples: samples!, floor: { name, samples: floor! }, atMost });
  }
}
