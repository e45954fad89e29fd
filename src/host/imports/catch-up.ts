// Gives a chat the turns that its conversation has had since it was handed to the runtime's own CLI.
import { invalid } from "../../protocol/errors.ts";
import type { ChatId, TaskId } from "../../protocol/identity.ts";
import type { ImportResult } from "../../protocol/requests/imports.ts";
import type { Chat, HandOver } from "../../store/records.ts";
import type { Host } from "../host.ts";
import { sessionOf } from "../targets.ts";
import { importTranscript } from "./import.ts";
import type { PastTurn } from "./past-turn.ts";
import { type Entry, readTranscript, Skipped } from "./read-transcript.ts";
import { latestFiles, noteHandedOver, type Source, sourceAt, transcriptFiles, versionOf } from "./sources.ts";
import { BATCH_EVENTS, storeTurns } from "./store-turns.ts";

const REWOUND =
  "In the agent's own CLI you went back past some earlier turns. They are still shown here, but the agent has forgotten them.";

export interface CaughtUp extends Omit<ImportResult, "session"> {
  /** Says so, if the conversation has lost turns from before the hand-over. */
  rewound?: string;
}

/** A conversation as its CLI has it now. */
interface Past {
  version: string;
  entries(skipped?: Skipped): AsyncIterable<Entry> | Iterable<Entry>;
  source?: Source;
}

/** A turn that has not been taken back. `nth` counts every prompt, from 0. */
interface Standing {
  nth: number;
  startedMs: number;
}

/** Call it in a transaction. */
export function markHandOver(host: Host, chat: Chat, handle: string): void {
  const handOver = { handle, ordinal: (chat.latest?.ordinal ?? -1) + 1, sinceMs: host.clock.now() };
  host.ledger.updateChat(chat.id, { handOver });
  noteHandedOver(host, chat, handle);
}

/** With the count, a clock that is set back does no harm, and going back past the hand-over is noticed. */
export async function countEarlierTurns(host: Host, id: ChatId, signal: AbortSignal): Promise<void> {
  const chat = host.ledger.chat(id);
  if (!chat.handOver || chat.conversation.kind !== "resume") return;
  const past = await pastOf(host, chat, chat.handOver, signal);
  const turns = await standingTurns(past, signal);
  const sinceMs = Math.max(chat.handOver.sinceMs, (turns.at(-1)?.startedMs ?? 0) + 1);
  note(host, id, { sinceMs, earlierTurns: turns.length, version: past.version }, signal);
}

export async function catchUp(host: Host, id: ChatId, signal: AbortSignal): Promise<CaughtUp> {
  const chat = host.ledger.chat(id);
  const { handOver } = chat;
  if (!handOver) return { addedTurns: 0, problems: [] };
  const past = await pastOf(host, chat, handOver, signal);
  const { source, version } = past;
  // An imported chat that has had no turn here follows its original in full.
  if (source?.sessionId === chat.sessionId) return importTranscript(host, source.agent, source.file);
  if (version === handOver.version) return { addedTurns: 0, problems: [], rewound: sentenceOn(handOver) };

  const skipped = new Skipped();
  const turns = await standingTurns(past, signal, skipped);
  const { ordinal, sinceMs, earlierTurns } = handOver;
  const added = turns.filter(({ startedMs }, index) => startedMs >= sinceMs || index >= (earlierTurns ?? Infinity));
  const shown = (chat.latest?.ordinal ?? -1) + 1 - ordinal;
  if (shown + added.length > 0) await show(host, chat, handOver, past, added, signal);
  const isRewound = turns.length - added.length < (earlierTurns ?? 0);
  note(host, id, { version, isRewound }, signal);
  host.search.wake();
  const rewound = sentenceOn({ isRewound });
  const problems = [...skipped.sentences(), ...(rewound ? [rewound] : [])];
  return { addedTurns: Math.max(0, added.length - shown), problems, rewound };
}

const sentenceOn = ({ isRewound }: Pick<HandOver, "isRewound">) => (isRewound ? REWOUND : undefined);

async function pastOf(host: Host, chat: Chat, { handle }: HandOver, signal: AbortSignal): Promise<Past> {
  const { agent, cwd } = sessionOf(host, chat);
  const { transcripts, history } = (await host.catalog.agent(agent).ownCli?.()) ?? {};
  if (history) {
    const entries = (await history(handle, cwd, signal)).map((each) => ({ ...each, line: 0 }));
    return { version: `${JSON.stringify(entries).length} ${entries.at(-1)?.atMs}`, entries: () => entries };
  }
  const files = transcripts ? await transcriptFiles(transcripts) : [];
  const found = latestFiles(files).find((each) => each.handle === handle);
  if (!transcripts || !found) throw invalid(`There is no transcript of the conversation ${handle}.`);
  const source = { ...(await sourceAt(agent, transcripts, found.file)), files };
  return { version: versionOf(source), entries: (skipped) => readTranscript(source, skipped), source };
}

async function standingTurns(past: Past, signal: AbortSignal, skipped?: Skipped): Promise<Standing[]> {
  const turns: Standing[] = [];
  let nth = 0;
  for await (const { event, atMs } of past.entries(skipped)) {
    signal.throwIfAborted();
    if (event.type === "rewound") turns.splice(event.keep);
    else if (event.type === "prompt") turns.push({ nth: nth++, startedMs: atMs });
  }
  return turns;
}

/** Makes `added` all that the chat has after the hand-over. The last that it had already may have grown. */
async function show(host: Host, chat: Chat, handOver: HandOver, past: Past, added: Standing[], signal: AbortSignal) {
  const { ledger, store } = host;
  const isShown = ({ startedMs }: Standing, index: number) =>
    store.turns.at(chat.id, handOver.ordinal + index)?.startedAt === new Date(startedMs).toISOString();
  let next = Math.max(0, added.findLastIndex(isShown));
  let batch: PastTurn[] = [];
  const storeBatch = () =>
    ledger.transact(() => {
      const { conversation } = stillOut(host, chat.id, signal);
      // A chat that has moved to another folder has left that conversation.
      const handle = conversation.kind === "resume" ? handOver.handle : undefined;
      storeTurns(host, { chat: chat.id, task: `cli-${chat.id}` as TaskId, handle }, batch, handOver.ordinal + next - 1);
      batch = [];
    });

  let [nth, events] = [0, 0];
  let turn: PastTurn | undefined;
  for await (const { event, line, atMs } of past.entries()) {
    if (event.type === "prompt") {
      turn = undefined;
      if (nth++ !== added[next]?.nth) continue;
      if (events >= BATCH_EVENTS) storeBatch();
      events = batch.length === 0 ? 1 : events + 1;
      turn = { ordinal: handOver.ordinal + next++, line, startedMs: atMs, endedMs: atMs, prompt: event, events: [] };
      batch.push(turn);
    } else if (turn && event.type !== "rewound" && event.type !== "title") {
      turn.events.push(event);
      turn.endedMs = atMs;
      events++;
    }
  }
  storeBatch();
}

function note(host: Host, id: ChatId, changes: Partial<HandOver>, signal: AbortSignal): void {
  host.ledger.updateChat(id, { handOver: { ...stillOut(host, id, signal).handOver, ...changes } });
}

/** A read that has been given up on must store nothing, since the chat may have gone on. */
function stillOut(host: Host, id: ChatId, signal: AbortSignal): Chat & { handOver: HandOver } {
  signal.throwIfAborted();
  const chat = host.ledger.chat(id);
  if (!chat.handOver) throw invalid("That chat has gone on here meanwhile.");
  return { ...chat, handOver: chat.handOver };
}
