import { MORE_KEY } from "../../protocol/changesets.ts";
import { invalid, ProtocolError } from "../../protocol/errors.ts";
import type { ChatId, SessionId } from "../../protocol/identity.ts";
import {
  type ChangesetAction,
  type ChangesetOperation,
  type ChangesetState,
  reduceChangeset,
} from "../../protocol/reducers/changeset.ts";
import { parseReviewAction } from "../../protocol/requests/changes.ts";
import type { ErrorInfo } from "../../protocol/state.ts";
import type { Change } from "../../workspace/changes/trees.ts";
import type { Dispatched } from "../dispatch/dispatch.ts";
import type { Host } from "../host.ts";
import { pageOfFiles } from "./files.ts";
import { Lanes } from "../lanes.ts";
import { operationsOn } from "./operations.ts";
import { cursorAt } from "./pages.ts";
import { type Changeset, type Now, placeAt, rangeOf } from "./ranges.ts";
import { dropStaleMarks, keyOf, review, withMarks } from "./reviews.ts";

const POLL_MS = 2000;
/** While a turn runs, git gets no more than this share of the time. */
const POLL_SHARE = 0.1;

interface View {
  uri: string;
  changeset: Changeset;
  session: SessionId;
  state: ChangesetState;
  isStale: boolean;
  /** All the files, of which `state` may hold only the first. */
  listed?: { key: string; root: string; changes: Change[] };
}

/** The changesets that clients follow. Each is worked out again on a subscription, at checkpoints and during a turn. */
export class Views {
  readonly #host: Host;
  readonly #views = new Map<string, View>();
  /** By session, so that a client that opens a hundred turns at once does not start a hundred gits. */
  readonly #lanes = new Lanes();
  readonly #polls = new Map<SessionId, () => void>();

  constructor(host: Host) {
    this.#host = host;
  }

  open(uri: string, changeset: Changeset): ChangesetState {
    const session = this.#host.ledger.chat(changeset.chat).sessionId;
    const state: ChangesetState = { status: "computing", files: [] };
    const view = this.#views.get(uri) ?? { uri, changeset, session, state, isStale: true };
    this.#views.set(uri, view);
    if (view.state.status === "ready") this.#apply(view, { type: "changeset/statusChanged", status: "recomputing" });
    this.#schedule(session, [view]);
    return view.state;
  }

  dispatch(uri: string, raw: unknown, { origin }: Dispatched): void {
    const action = parseReviewAction(raw);
    const view = this.#views.get(uri);
    if (!view?.listed) throw invalid("Subscribe to the changeset and wait for its files before marking them.");
    review(this.#host, view.changeset, view.listed.root, view.listed.changes, action);
    for (const twin of this.#of(view.changeset)) {
      this.#host.ledger.publish({ channel: twin.uri, action, origin: twin === view ? origin : undefined });
      this.#host.ledger.afterCommit(() => (twin.state = reduceChangeset(twin.state, action)));
    }
  }

  refresh(session: SessionId): void {
    const views = [...this.#views.values()].filter((view) => view.session === session);
    if (views.length > 0) this.#schedule(session, views);
  }

  /** For every session that works in the checkout. */
  refreshAt(root: string): void {
    for (const view of this.#views.values()) if (view.listed?.root === root) this.#schedule(view.session, [view]);
  }

  showOperation(
    changeset: Changeset,
    operationId: string,
    status: ChangesetOperation["status"],
    error?: ErrorInfo,
  ): void {
    for (const view of this.#of(changeset)) {
      this.#apply(view, { type: "changeset/operationStatusChanged", operationId, status, error });
    }
  }

  /** Closing the channel makes a client that comes back later take a snapshot, which opens it again. */
  release(uri: string): void {
    if (this.#views.delete(uri)) this.#host.ledger.closeChannel(uri);
  }

  releaseChat(chat: ChatId): void {
    for (const { uri, changeset } of this.#views.values()) if (changeset.chat === chat) this.release(uri);
  }

  async close(): Promise<void> {
    this.#views.clear();
    for (const cancel of this.#polls.values()) cancel();
    await this.#lanes.settled();
  }

  #of(changeset: Changeset): View[] {
    return [...this.#views.values()].filter((view) => keyOf(view.changeset) === keyOf(changeset));
  }

  #apply(view: View, action: ChangesetAction): void {
    if (this.#views.get(view.uri) !== view) return;
    this.#host.ledger.publish({ channel: view.uri, action });
    view.state = reduceChangeset(view.state, action);
  }

  #schedule(session: SessionId, views: View[]): void {
    for (const view of views) view.isStale = true;
    this.#lanes
      .run(session, () => this.#updateStale(session))
      .catch((error: unknown) => this.#host.log.error({ err: error, session }, "changesets could not be sent"));
  }

  async #updateStale(session: SessionId): Promise<void> {
    const { clock, changesets, ledger } = this.#host;
    const stale = [...this.#views.values()].filter((view) => view.session === session && view.isStale);
    for (const view of stale) view.isStale = false;
    const startMs = clock.now();
    const taken = new Map<string, Promise<string>>();
    const live = new Set<View>();
    for (const view of stale) {
      await this.#update(view, (git) => {
        const checkpoint = taken.get(git.folder) ?? changesets.checkpoints.take(git).then(({ tree }) => tree);
        taken.set(git.folder, checkpoint);
        live.add(view);
        return checkpoint;
      });
    }
    if (live.size === 0 || this.#polls.has(session) || this.#views.size === 0) return;
    const isRunning = ledger.runningChats().some((chat) => chat.sessionId === session);
    if (!isRunning) return;
    const poll = () => {
      this.#polls.delete(session);
      this.refresh(session);
    };
    this.#polls.set(session, clock.after(Math.max(POLL_MS, (clock.now() - startMs) / POLL_SHARE), poll));
  }

  async #update(view: View, now: Now): Promise<void> {
    if (this.#views.get(view.uri) !== view) return;
    try {
      await this.#list(view, now);
      // Asked for again meanwhile, it is not yet what that subscriber is waiting for.
      if (view.state.status !== "ready" && (!view.isStale || view.state.status !== "recomputing")) {
        this.#apply(view, { type: "changeset/statusChanged", status: "ready" });
      }
    } catch (error) {
      const isExpected = error instanceof ProtocolError;
      if (!isExpected) this.#host.log.error({ err: error, channel: view.uri }, "a changeset failed");
      const message = isExpected ? error.message : "The host could not list the changes. Its log says why.";
      if (view.state.error?.message !== message) {
        this.#apply(view, {
          type: "changeset/statusChanged",
          status: "error",
          error: { errorType: "changes", message },
        });
      }
    }
  }

  async #list(view: View, now: Now): Promise<void> {
    const host = this.#host;
    const { changeset } = view;
    const range = await rangeOf(host, changeset, now);
    const place = placeAt(host, changeset.chat);
    const key = `${place.root} ${range.from} ${range.to}`;
    if (view.listed?.key === key) return;
    const changes = await host.changesets.list(range);
    const page = await pageOfFiles(changeset.chat, place, changes, 0);

    dropStaleMarks(host, changeset, changes);
    const files = withMarks(host, changeset, page, changes);
    const operations = operationsOn(host, changeset).map((operation) => ({
      ...operation,
      ...view.state.operations?.find(({ id }) => id === operation.id),
    }));
    const last = files.at(-1);
    if (last && files.length < changes.length) {
      last._meta = { ...last._meta, [MORE_KEY]: cursorAt(range, files.length) };
      operations.push(noticeOfMore(changes.length - files.length));
    }
    view.listed = { key, root: place.root, changes };
    this.#apply(view, { type: "changeset/contentChanged", files, operations });
  }
}

/** An operation's label is the only text of a changeset that every client shows. */
const noticeOfMore = (count: number): ChangesetOperation => ({
  id: "more",
  label: `${count} more not shown`,
  description: "`hostler diff` shows every file.",
  scopes: ["changeset"],
  status: "disabled",
});
