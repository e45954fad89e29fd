import { invalid } from "../../protocol/errors.ts";
import type { ChatId } from "../../protocol/identity.ts";
import type { ChatState, SessionState } from "../../protocol/state.ts";
import type { Chat, Session } from "../../store/records.ts";
import type { ByteWindow } from "../../workspace/byte-window.ts";
import { type Change, listChanges } from "../../workspace/changes/trees.ts";
import type { Feature, FeatureChannel } from "../feature.ts";
import type { Host } from "../host.ts";
import { catalogOf } from "./catalog.ts";
import { Checkpoints } from "./checkpoints.ts";
import { readVersionAt } from "./files.ts";
import { Lanes } from "../lanes.ts";
import type { Place } from "./places.ts";
import { findChangeset, placeAt, type Range } from "./ranges.ts";
import { Views } from "./views.ts";

/** What agents have changed in git repositories. Anywhere else it starts no process. */
export class Changesets implements Feature {
  readonly checkpoints: Checkpoints;
  readonly views: Views;
  readonly #host: Host;
  /** By repository. */
  readonly #operations = new Lanes();
  #lastListed: { key: string; changes: Change[] } | undefined;

  constructor(host: Host) {
    this.#host = host;
    this.checkpoints = new Checkpoints(host);
    this.views = new Views(host);
  }

  channel(uri: string): FeatureChannel | undefined {
    const changeset = findChangeset(this.#host, uri);
    return (
      changeset && {
        state: () => this.views.open(uri, changeset),
        dispatch: (action, from) => this.views.dispatch(uri, action, from),
      }
    );
  }

  released(uri: string): void {
    this.views.release(uri);
  }

  sessionState({ defaultChat, uri }: Session): Partial<SessionState> {
    return { changesets: catalogOf(this.#host, this.#host.ledger.chat(defaultChat), uri) };
  }

  chatState(chat: Chat): Partial<ChatState> {
    return { changesets: catalogOf(this.#host, chat, chat.uri) };
  }

  async beforeWrites(id: ChatId, turnId: string): Promise<void> {
    const chat = this.#host.ledger.findChat(id);
    const startedAt = chat?.state.activeTurn?.startedAt;
    if (startedAt) await this.checkpoints.note(chat, { kind: "turnStarted", id: turnId, startedAt });
  }

  async afterTurn(id: ChatId, turnId: string): Promise<void> {
    const chat = this.#host.ledger.findChat(id);
    if (chat) await this.checkpoints.note(chat, { kind: "turnEnded", id: turnId });
  }

  removingChat(chat: Chat): void {
    this.checkpoints.forget(chat);
    this.#host.ledger.afterCommit(() => this.views.releaseChat(chat.id));
  }

  recover(): void {
    this.checkpoints.recover();
  }

  async close(): Promise<void> {
    await Promise.all([this.views.close(), this.#operations.settled()]);
    await this.checkpoints.close();
  }

  /** The content behind a URI that a changeset has handed out. Absent for any other. */
  read(uri: string, window?: ByteWindow): Promise<{ data: Buffer; contentType?: string } | undefined> {
    return readVersionAt(this.#host, uri, window);
  }

  /** The last answer is kept, since a count, a channel and each page ask for the same one in turn. */
  async list({ git, from, to }: Range): Promise<Change[]> {
    const key = `${git.folder} ${from} ${to}`;
    if (this.#lastListed?.key === key) return this.#lastListed.changes;
    const changes = await listChanges(git, from, to);
    this.#lastListed = { key, changes };
    return changes;
  }

  /** Runs `work` while nothing else operates on the repository. */
  exclusively<Result>(project: string, work: () => Promise<Result>): Promise<Result> {
    return this.#operations.run(project, work);
  }

  /** Runs `work` between two checkpoints of the chat's files, while nothing else operates on their repository. */
  operate<Result>(id: ChatId, work: (place: Place, now: string) => Promise<Result>): Promise<Result> {
    const host = this.#host;
    return this.exclusively(placeAt(host, id).project, async () => {
      await host.worktrees.ensure(id);
      const chat = host.ledger.chat(id);
      const place = placeAt(host, id);
      if (!place.isOnDisk) throw invalid(`The worktree ${place.root} is gone, and could not be brought back.`);
      const now = await this.checkpoints.take(place.git);
      await this.checkpoints.note(chat, { kind: "beforeOperation" }, now);
      await this.checkpoints.settled(chat.sessionId);
      const result = await work(place, now.tree);
      await this.checkpoints.note(chat, { kind: "afterOperation" });
      await this.checkpoints.settled(chat.sessionId);
      return result;
    });
  }
}
