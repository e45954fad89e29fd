// Brings one transcript into its session, in batches, so that other chats go on and a cut-off import can be taken up.
import { existsSync, realpathSync } from "node:fs";
import { invalid } from "../../protocol/errors.ts";
import { type AgentId, sessionUri, type TaskId } from "../../protocol/identity.ts";
import type { ImportResult } from "../../protocol/requests/imports.ts";
import type { Chat } from "../../store/records.ts";
import type { Host } from "../host.ts";
import { listSession, markRead, renameChat } from "../labels.ts";
import { Lanes } from "../lanes.ts";
import { createSession } from "../sessions.ts";
import { headline } from "../text.ts";
import { type Opening, openingOf } from "./importable.ts";
import type { PastTurn } from "./past-turn.ts";
import { readTranscript, Skipped } from "./read-transcript.ts";
import {
  handedOverChat,
  type ImportProgress,
  isUpToDate,
  noteImported,
  progressOf,
  requireTranscripts,
  saveProgress,
  type Source,
  sourceAt,
} from "./sources.ts";
import { BATCH_EVENTS, storeTurns } from "./store-turns.ts";

const DIVERGED = "It has gone on both here and in its own CLI, so the CLI's later turns were left out.";

const oneAtATime = new Lanes();

export async function importTranscript(host: Host, agent: AgentId, file: string): Promise<ImportResult> {
  const source = await sourceAt(agent, await requireTranscripts(host, agent), file);
  const handedOver = handedOverChat(host, source);
  if (handedOver) {
    const { addedTurns, problems } = await host.handOvers.catchUp(handedOver.id);
    return { session: host.ledger.session(handedOver.sessionId).uri, addedTurns, problems };
  }
  return oneAtATime.run(source.sessionId, async () => {
    if (!host.ledger.findSession(source.sessionId)) {
      const opening = await openingOf(source);
      if (!opening) throw invalid(`${file} holds no conversation that a person began in ${agent}'s own CLI.`);
      host.ledger.transact(() => createFor(host, source, opening));
    }
    const { uri: session } = host.ledger.session(source.sessionId);
    const result = await new Import(host, source).run();
    host.search.wake();
    return { session, ...result };
  });
}

function createFor(host: Host, { agent, sessionId, handle }: Source, { cwd, title, startedMs }: Opening): void {
  // A conversation whose folder is gone can still be read and searched.
  const folder = existsSync(cwd) ? realpathSync.native(cwd) : cwd;
  const chat = createSession(host, { uri: sessionUri(sessionId), agent, cwd: folder, title });
  host.ledger.updateSession(sessionId, { createdAt: new Date(startedMs).toISOString() });
  markRead(host, chat, true);
  saveProgress(host, sessionId, { handle, line: 0, turns: 0 });
}

class Import {
  readonly #host: Host;
  readonly #source: Source;
  readonly #task: TaskId;
  readonly #before: ImportProgress;
  #progress: ImportProgress;
  /** Not yet stored. The last may still be growing. */
  #batch: PastTurn[] = [];
  /** How many turns the transcript has, as far as it has been read. */
  #turns = 0;

  constructor(host: Host, source: Source) {
    const progress = progressOf(host, source.sessionId);
    if (!progress) throw invalid(`Another session has the id that ${source.file} would get.`);
    this.#host = host;
    this.#source = source;
    this.#task = `imported-${source.sessionId}` as TaskId;
    this.#before = this.#progress = progress;
  }

  async run(): Promise<Omit<ImportResult, "session">> {
    const { size, modifiedMs } = this.#source;
    if (isUpToDate(this.#before, this.#source)) return { addedTurns: 0, problems: [] };
    let problems = this.#hasDiverged() ? [DIVERGED] : await this.#read(this.#before.line);
    // Some CLIs write the file afresh when the person goes back.
    problems ??= (await this.#read(0)) ?? [];
    this.#host.ledger.transact(() => this.#save({ ...this.#progress, size, modifiedMs }));
    return { addedTurns: Math.max(0, this.#progress.turns - this.#before.turns), problems };
  }

  /**
   * Stores the turns from a line on, and says what it left out. The reader needs the earlier lines too. Gives nothing,
   * and stores nothing, if the last imported turn is no longer on that line.
   */
  async #read(fromLine: number): Promise<string[] | undefined> {
    const skipped = new Skipped();
    let hasFoundPlace = fromLine === 0;
    this.#turns = 0;
    let title = "";
    let events = 0;
    let turn: PastTurn | undefined;
    for await (const { event, line, atMs } of readTranscript(this.#source, skipped)) {
      if (event.type === "title") title = headline(event.title);
      else if (event.type === "rewound") this.#turns = Math.min(this.#turns, event.keep);
      else if (event.type === "prompt") {
        hasFoundPlace ||= line === fromLine && atMs === this.#before.startedMs;
        if (events >= BATCH_EVENTS && !this.#store()) return [...skipped.sentences(), DIVERGED];
        events = this.#batch.length === 0 ? 1 : events + 1;
        turn = { ordinal: this.#turns++, line, startedMs: atMs, endedMs: atMs, prompt: event, events: [] };
        if (hasFoundPlace) this.#batch.push(turn);
      } else if (turn && turn === this.#batch.at(-1)) {
        turn.events.push(event);
        turn.endedMs = atMs;
        events++;
      }
    }
    if (!hasFoundPlace) return undefined;
    if (!this.#store()) return [...skipped.sentences(), DIVERGED];
    // A later import leaves the title alone, since the person may have changed it.
    if (title && this.#before.size === undefined) {
      this.#host.ledger.transact(() => renameChat(this.#host, this.#chat(), title));
    }
    return skipped.sentences();
  }

  #store(): boolean {
    const { ledger, store } = this.#host;
    const { handle, sessionId } = this.#source;
    const batch = this.#batch;
    const last = batch.at(-1);
    this.#batch = [];
    if (this.#hasDiverged()) return false;
    if (!last) return true;
    ledger.transact(() => {
      const { id } = this.#chat();
      storeTurns(this.#host, { chat: id, task: this.#task, handle }, batch, this.#turns - 1);
      const checkpoint = store.turns.checkpointOf(id, this.#turns - 1);
      ledger.updateChat(id, { conversation: checkpoint ? { kind: "fork", ...checkpoint } : { kind: "new" } });
      listSession(this.#host, sessionId);
      noteImported(this.#host, sessionId);
      this.#save({ handle, line: last.line, startedMs: last.startedMs, turns: this.#turns });
    });
    return true;
  }

  #save(progress: ImportProgress): void {
    saveProgress(this.#host, this.#chat().sessionId, (this.#progress = progress));
  }

  /** Whether the person has added to the chat here, or cut it short. */
  #hasDiverged(): boolean {
    const { latest } = this.#chat();
    if ((latest?.ordinal ?? -1) + 1 !== this.#progress.turns) return true;
    return latest !== undefined && (latest.cause.task !== this.#task || latest.sender.kind !== "person");
  }

  #chat(): Chat {
    const { ledger } = this.#host;
    return ledger.chat(ledger.session(this.#source.sessionId).defaultChat);
  }
}
