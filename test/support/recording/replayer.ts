// A model server that answers only what a fixture holds, and each exchange once.
import { isDeepStrictEqual } from "node:util";
import { distance } from "fastest-levenshtein";
import { serveModel, type ModelServer } from "../model/server.ts";
import type { ModelRequest } from "../model/wire.ts";
import { recordedRequest, restorePlaces, type Exchange, type Places, type RecordedRequest } from "./fixture.ts";

export interface Replayer extends ModelServer {
  /** Runs `work`, but rejects at the first unrecorded request, and afterwards if an exchange was never asked for. */
  strictly(work: () => Promise<void>): Promise<void>;
}

export async function startReplayer(exchanges: Exchange[], places: Places): Promise<Replayer> {
  const unused = new Set(exchanges);
  let reportMiss!: (report: string) => void;
  const firstMiss = new Promise<string>((resolve) => (reportMiss = resolve));

  function miss(message: string) {
    reportMiss(message);
    // No runtime retries this status.
    return { status: 400, message };
  }

  const server = await serveModel(async (request) => {
    const received = recordedRequest(request, places, request.key ? [request.key] : []);
    const exchange = [...unused].find((candidate) => isDeepStrictEqual(candidate.request, received));
    if (!exchange) return miss(missReport(received, exchanges));
    const absent = exchange.reply.calls.find((call) => !isOffered(call, request));
    if (absent) return miss(`The recorded reply calls ${absent.name}, which this request does not offer.`);

    unused.delete(exchange);
    const { text, calls, ...rest } = restorePlaces(exchange.reply, places);
    const idOf = (index: number) => `call_${exchanges.indexOf(exchange)}_${index}`;
    return { ...rest, text: text ? [text] : [], calls: calls.map((call, index) => ({ ...call, id: idOf(index) })) };
  });

  return {
    ...server,
    async strictly(work) {
      const report = await Promise.race([firstMiss, work()]);
      if (report) throw new Error(report);
      if (unused.size > 0) throw new Error(`Recorded but never requested:\n${show([...unused][0]!.request)}`);
    },
  };
}

function isOffered(call: { name: string; namespace?: string }, { tools }: ModelRequest): boolean {
  return tools.some(({ name, namespace }) => name === call.name && namespace === call.namespace);
}

function missReport(received: RecordedRequest, exchanges: Exchange[]): string {
  const distances = exchanges.map(({ request }) => distance(JSON.stringify(request), JSON.stringify(received)));
  const nearest = distances.indexOf(Math.min(...distances));
  if (nearest < 0) return `This request was not recorded, and the fixture is empty:\n${show(received)}`;
  const heading = `exchange ${nearest + 1} of ${exchanges.length}`;
  if (distances[nearest] === 0) return `This request repeats ${heading}, which was recorded once:\n${show(received)}`;
  return [
    `This request was not recorded. The nearest is ${heading} (- recorded, + received):`,
    ...compareLines(linesOf(exchanges[nearest]!.request), linesOf(received)),
  ].join("\n");
}

function compareLines(recorded: string[], received: string[]): string[] {
  return Array.from({ length: Math.max(recorded.length, received.length) }, (_, index) => {
    const [before, after] = [recorded[index], received[index]];
    return before === after ? [`  ${before}`] : [before && `- ${before}`, after && `+ ${after}`];
  }).flatMap((lines) => lines.filter((line) => line !== undefined));
}

function linesOf({ api, model, messages }: RecordedRequest): string[] {
  return [`${api} ${model}`, ...messages.map((message) => JSON.stringify(message))];
}

function show(request: RecordedRequest): string {
  return linesOf(request).join("\n");
}
