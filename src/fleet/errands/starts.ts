// A child's worktree starts with its parent's commits and edits, which its machine fetches before the first turn.
import { EventEmitter, once } from "node:events";
import * as z from "zod";
import type { Feature } from "../../host/feature.ts";
import type { Host } from "../../host/host.ts";
import { Lanes } from "../../host/lanes.ts";
import { remark } from "../../host/turns.ts";
import { checkoutAround } from "../../host/worktrees/start.ts";
import { ErrorCode, invalid, ProtocolError } from "../../protocol/errors.ts";
import type { ChatId, SessionId } from "../../protocol/identity.ts";
import { id } from "../../protocol/schemas/values.ts";
import { MEGABYTE } from "../../protocol/sizes.ts";
import type { CheckoutState } from "../../store/records.ts";
import { knownCommits, packWork, unpackWork } from "../../workspace/changes/pack.ts";
import { commitOf, treeOf } from "../../workspace/git/commits.ts";
import type { Git } from "../../workspace/git/git.ts";
import type { Fleet, FleetPart } from "../fleet.ts";
import { SLOW_CALL_MS } from "../relay/epochs.ts";
import { MAX_PACK_BYTES, objectId } from "../relay/wire.ts";

const KEY = "start";

/** The answer is a pack in base64. */
const FETCH = {
  name: "fetchStart",
  body: z.object({ session: id().transform((each) => each as SessionId), haves: z.array(objectId) }),
  result: z.string(),
};

/** Each of the two machines keeps one with the child's session. */
interface Start {
  /** The other one. */
  machine: string;
  /** This host's clone. */
  project: string;
  state: CheckoutState;
}

export class Starts implements Feature, FleetPart {
  readonly #fleet: Fleet;
  readonly #host: Host;
  /** One pack at a time, since the server drops a reader for which it holds too much. */
  readonly #lanes = new Lanes();
  readonly #arrivals = new EventEmitter().setMaxListeners(0);
  readonly #closing = new AbortController();

  constructor(fleet: Fleet) {
    this.#fleet = fleet;
    this.#host = fleet.host;
    fleet.carrier.live.answer(FETCH, ({ session, haves }, from) => this.#pack(session, haves, from));
    fleet.carrier.presence.onChange((machine, isReachable) => isReachable && this.#arrivals.emit(`back ${machine}`));
  }

  /** Joins the open transaction. */
  note(session: SessionId, start: Start): void {
    this.#documents.set(session, KEY, start);
  }

  of(session: SessionId): Start | undefined {
    return this.#documents.get(session, KEY);
  }

  /** Waits for as long as the parent's machine is away. */
  async beforeTurn(chat: ChatId, _turnId: string, turnEnded: AbortSignal): Promise<void> {
    const { ledger } = this.#host;
    const { id: session, move } = ledger.session(ledger.chat(chat).sessionId);
    const start = move && this.of(session);
    if (!start) return;
    const { machine, project, state } = start;
    const git = checkoutAround(this.#host, project);
    let isHere = (await commitOf(git, state.commit)) !== undefined;
    while (!isHere && !turnEnded.aborted) {
      if (this.#fleet.isReachable(machine)) isHere = await this.#lanes.run("", () => this.#fetch(git, session, start));
      else await this.#awaitReturn(chat, machine, turnEnded);
    }
    if (turnEnded.aborted) return;
    remark(this.#host, chat, `It starts with the commits and edits of its parent on ${machine}.`);
  }

  async close(): Promise<void> {
    this.#closing.abort();
  }

  get #documents() {
    return this.#host.store.documents<Start>("starts");
  }

  async #awaitReturn(chat: ChatId, machine: string, turnEnded: AbortSignal): Promise<void> {
    remark(this.#host, chat, `Waiting for ${machine}, which has the files that this session starts with.`);
    const signal = AbortSignal.any([turnEnded, this.#closing.signal]);
    await once(this.#arrivals, `back ${machine}`, { signal }).catch(() => {
      if (!turnEnded.aborted) throw invalid(`The files had yet to come from ${machine}. Send the message again.`);
    });
  }

  /** Resolves with false if the machine went away. */
  async #fetch(git: Git, session: SessionId, { machine, state }: Start): Promise<boolean> {
    // A clone that is far ahead of the parent's may have no recent commit that the parent knows.
    const haves = [...(await knownCommits(git)), ...((await commitOf(git, state.head)) ? [state.head] : [])];
    try {
      const pack = await this.#fleet.carrier.live.call(machine, FETCH, { session, haves }, SLOW_CALL_MS);
      await unpackWork(git, Buffer.from(pack, "base64"));
      return true;
    } catch (error) {
      if (error instanceof ProtocolError && error.code === ErrorCode.conflict) return false;
      throw error;
    }
  }

  /** A machine gets only what a session that was sent there is to start with, whatever this host offers. */
  async #pack(session: SessionId, haves: string[], to: string): Promise<string> {
    const { machine } = this.#fleet;
    const start = this.#host.ledger.findSession(session)?.machine === to ? this.of(session) : undefined;
    if (!start) throw invalid(`The machine ${machine} no longer has the files that this session starts with.`);
    const { commit } = start.state;
    const git = checkoutAround(this.#host, start.project);
    const source = { now: await treeOf(git, commit), startCommit: commit, nested: [] };
    const pack = await packWork(git, source, haves, MAX_PACK_BYTES);
    if (pack) return pack.toString("base64");
    throw invalid(
      `The commits and edits that ${to} lacks of ${start.project} on ${machine} are over ${MAX_PACK_BYTES / MEGABYTE} MB. ` +
        `Commit and push them, fetch on ${to}, and create the session again.`,
    );
  }
}
