import { createHash } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import type { ChatId, SessionId } from "../../protocol/identity.ts";
import type { Chat } from "../../store/records.ts";
import { carryOver, type Checkpoint, keepOnly, takeCheckpoint } from "../../workspace/changes/checkpoint.ts";
import type { Merged } from "../../workspace/changes/merge.ts";
import { treeOf } from "../../workspace/git/commits.ts";
import type { Git } from "../../workspace/git/git.ts";
import { within } from "../clock.ts";
import { gitIn, landingPlace } from "../folders.ts";
import type { Host } from "../host.ts";
import { sessionOf } from "../targets.ts";
import { advertise } from "./catalog.ts";
import { totalOf } from "./files.ts";
import { Lanes } from "../lanes.ts";
import { leaderOf, ownWorktree, type Place, placeOf } from "./places.ts";

const TURNS_KEPT = 200;
/** A turn goes ahead after this long, whether or not its checkpoint is done. */
const PATIENCE_MS = 15_000;
const LEFTOVERS_KEY = "checkpointLeftovers";

export interface TurnCheckpoints {
  id: string;
  startedAt: string;
  before: string;
  /** Absent while the turn runs, and from a crash until the chat's next turn. */
  after?: string;
}

/** One chat's checkpoints. Each is the id of a tree, which a ref keeps alive. */
export interface History {
  project: string;
  root: string;
  /** The chat's changes are the diff from here. Edits that were made between its turns are folded into it. */
  start: string;
  /** The latest checkpoint. */
  seen: string;
  /** The chats that have been in a turn since `seen`. */
  working: ChatId[];
  turns: TurnCheckpoints[];
  merged?: Merged;
}

/** Why a checkpoint was taken, which says whose the edits since the last one are. */
type Occasion =
  | { kind: "turnStarted"; id: string; startedAt: string }
  | { kind: "turnEnded"; id: string }
  | { kind: "beforeOperation" | "afterOperation" };

interface Leftover {
  project: string;
  chat: ChatId;
}

/** Takes checkpoints around turns and operations. A failure is logged, and costs only that checkpoint. */
export class Checkpoints {
  readonly #host: Host;
  /** By session, since its chats share their leader's history. */
  readonly #lanes = new Lanes();
  #isClosed = false;

  constructor(host: Host) {
    this.#host = host;
  }

  of({ id, sessionId }: Chat): History | undefined {
    return this.#documents.get(sessionId, id);
  }

  async take(git: Git): Promise<Checkpoint> {
    return takeCheckpoint(git, landingPlace(this.#host.options.dataFolder));
  }

  /** Waits until the checkpoints taken so far are on record. */
  settled(session?: SessionId): Promise<void> {
    return this.#lanes.settled(session);
  }

  /** Resolves once the files have been read. The turn need not wait for the rest. */
  async note(chat: Chat, occasion: Occasion, known?: Checkpoint): Promise<void> {
    const place = placeOf(this.#host, chat);
    if (!place && chat.changes) this.#host.ledger.guarded(() => this.#forgetIfMoved(chat));
    if (!place?.isOnDisk) return;
    const taken = known === undefined ? this.take(place.git) : Promise.resolve(known);
    // Read now: a turn that ends while this waits in its lane was still at work when the files were read.
    const running = this.#host.ledger.runningChats().map(({ id }) => id);
    this.#inLane(chat.sessionId, async () => this.#record(chat, place, await taken, occasion, running));
    await within<unknown>(this.#host.clock, PATIENCE_MS, Promise.allSettled([taken]), () => {
      this.#host.log.warn({ chat: chat.id }, "a checkpoint is slow, so it may miss the edge of its turn");
    });
  }

  async noteMerge(chat: Chat, git: Git, merged: Merged | undefined): Promise<void> {
    this.#inLane(chat.sessionId, async () => {
      const history = this.of(chat);
      if (history) await this.#save(chat, git, { ...history, merged });
    });
    await this.settled(chat.sessionId);
  }

  /** For a stand-in, whose only history here is its merge. `root` is its worktree on its own machine. */
  noteFetchedMerge(chat: Chat, { git, project, root }: Pick<Place, "git" | "project" | "root">, merged: Merged) {
    const history = { project, root, start: merged.base, seen: merged.work, working: [], turns: [], merged };
    return this.#lanes.run(chat.sessionId, () => this.#save(chat, git, history));
  }

  /** Call it in a transaction. What is left to do in git is stored, in case of a crash. */
  forget(chat: Chat): void {
    const project = this.of(chat)?.project;
    if (project === undefined) return;
    const leftover = { project, chat: chat.id };
    this.#documents.remove(chat.sessionId, chat.id);
    this.#host.store.facts.set(LEFTOVERS_KEY, [...this.#leftovers, leftover]);
    this.#host.ledger.afterCommit(() => this.#inLane(chat.sessionId, () => this.#clear(leftover)));
  }

  recover(): void {
    for (const leftover of this.#leftovers) this.#inLane(LEFTOVERS_KEY, () => this.#clear(leftover));
  }

  async close(): Promise<void> {
    await within(this.#host.clock, PATIENCE_MS, this.settled(), () => {});
    this.#isClosed = true;
  }

  get #documents() {
    return this.#host.store.documents<History>("checkpoints");
  }

  get #leftovers(): Leftover[] {
    return this.#host.store.facts.get<Leftover[]>(LEFTOVERS_KEY) ?? [];
  }

  /** For a chat that is in no repository now. One whose folder is only missing keeps its checkpoints. */
  #forgetIfMoved(chat: Chat): void {
    const host = this.#host;
    if (this.of(chat)?.project === sessionOf(host, chat).project) return;
    host.ledger.transact(() => {
      this.forget(chat);
      host.ledger.updateChat(chat.id, { changes: undefined });
      advertise(host, chat);
    });
  }

  #inLane(key: string, job: () => Promise<void>): void {
    this.#lanes.run(key, job).catch((error: unknown) => {
      if (!this.#isClosed) this.#host.log.warn({ err: error, session: key }, "a checkpoint could not be kept");
    });
  }

  async #record(actor: Chat, place: Place, taken: Checkpoint, occasion: Occasion, running: ChatId[]): Promise<void> {
    const { tree } = taken;
    const host = this.#host;
    const site = host.store.sites.get(place.root);
    if (site?.phase.kind === "present") {
      // To be compared with the time of a commit, so not the host's clock.
      host.store.sites.save({ ...site, seen: { ...taken, atSeconds: Math.floor(Date.now() / 1000) } });
    }
    if (!host.ledger.findChat(actor.id)) return;
    for (const id of new Set([actor.id, leaderOf(host, actor).id])) {
      const chat = host.ledger.chat(id);
      const old = await this.#historyAt(chat, place, tree);
      const isOwnWork =
        old.working.length > 0 || occasion.kind === "afterOperation" || this.#isUnasked(actor, occasion);
      const start =
        isOwnWork || ownWorktree(host, chat) ? old.start : await carryOver(place.git, old.start, old.seen, tree);
      const isAtWork = (each: ChatId) =>
        each === actor.id && "id" in occasion
          ? occasion.kind === "turnStarted"
          : old.working.includes(each) && running.includes(each);
      const working = [...new Set([...old.working, actor.id])].filter(isAtWork);
      const turns = id === actor.id ? withTurn(old.turns, occasion, tree, isOwnWork ? old.seen : tree) : old.turns;
      await this.#save(chat, place.git, { ...old, start, seen: tree, working, turns });
      if (occasion.kind === "turnEnded" || occasion.kind === "afterOperation") {
        await this.#count(id, place, start, tree);
      }
    }
    host.changesets.views.refresh(actor.sessionId);
  }

  /** A turn that the runtime began by itself is heard of too late for a checkpoint before it. */
  #isUnasked({ id }: Chat, occasion: Occasion): boolean {
    const { turns } = this.#host.store;
    const ordinal = occasion.kind === "turnEnded" ? turns.ordinalOf(id, occasion.id) : undefined;
    return ordinal !== undefined && turns.originOf(id, ordinal)?.sender.kind === "runtime";
  }

  /** A chat that has moved starts counting afresh, and keeps its turns only within one repository. */
  async #historyAt(chat: Chat, { git, project, root }: Place, tree: string): Promise<History> {
    const old = this.of(chat);
    if (old?.root === root) return old;
    advertise(this.#host, chat);
    if (old && old.project !== project) await this.#dropRefs({ project: old.project, chat: chat.id });
    const own = ownWorktree(this.#host, chat);
    const start = own ? await treeOf(git, own.startCommit) : tree;
    return { project, root, start, seen: tree, working: [], turns: old?.project === project ? old.turns : [] };
  }

  async #save(chat: Chat, git: Git, history: History): Promise<void> {
    const old = this.of(chat);
    const objects = objectsOf(history);
    if (!old || !isDeepStrictEqual(objectsOf(old), objects)) await keepOnly(git, refPrefix(chat.id), [...objects]);
    if (this.#host.ledger.findChat(chat.id)) this.#documents.set(chat.sessionId, chat.id, history);
    else await keepOnly(git, refPrefix(chat.id), []);
  }

  async #count(id: ChatId, { git }: Place, from: string, to: string): Promise<void> {
    const { ledger, changesets } = this.#host;
    const changes = totalOf(await changesets.list({ git, from, to }));
    const chat = ledger.findChat(id);
    if (chat && !isDeepStrictEqual(chat.changes, changes)) ledger.updateChat(id, { changes });
  }

  async #clear(leftover: Leftover): Promise<void> {
    await this.#dropRefs(leftover);
    const others = this.#leftovers.filter(({ chat }) => chat !== leftover.chat);
    this.#host.store.facts.set(LEFTOVERS_KEY, others);
  }

  async #dropRefs({ project, chat }: Leftover): Promise<void> {
    const git = gitIn(this.#host, { cwd: project, project });
    if (git) await keepOnly(git, refPrefix(chat), []);
  }
}

/** A client chooses a chat's id, which need not be a valid name for a ref. */
const refPrefix = (chat: ChatId): string =>
  `refs/hostler/checkpoints/${createHash("sha256").update(chat).digest("hex").slice(0, 16)}`;

function objectsOf({ start, seen, turns, merged }: History): Set<string> {
  const all = [
    start,
    seen,
    ...Object.values<string | undefined>({ ...merged }),
    ...turns.flatMap(({ before, after }) => [before, after]),
  ];
  return new Set(all.filter((oid) => oid !== undefined));
}

function withTurn(turns: TurnCheckpoints[], occasion: Occasion, tree: string, earlier: string): TurnCheckpoints[] {
  if (!("id" in occasion)) return turns;
  const { id } = occasion;
  const same = turns.find((turn) => turn.id === id);
  const others = turns.filter((turn) => turn !== same).map((turn) => ({ after: tree, ...turn }));
  let turn: TurnCheckpoints;
  if (occasion.kind === "turnEnded") turn = { id, startedAt: "", before: earlier, ...same, after: tree };
  // An id comes again when a turn is resumed, or when a client reuses it after cutting the history.
  else {
    turn = { id, startedAt: occasion.startedAt, before: same?.startedAt === occasion.startedAt ? same.before : tree };
  }
  return [...others, turn].slice(-TURNS_KEPT);
}
