import { mkdirSync } from "node:fs";
import type { ChatId, SessionId } from "../../protocol/identity.ts";
import type { Chat } from "../../store/records.ts";
import type { Feature } from "../feature.ts";
import type { Host } from "../host.ts";
import { Lanes } from "../lanes.ts";
import { sessionOf } from "../targets.ts";
import { announceFolders } from "./relocate.ts";
import { needsIt, siteOf, updateSite, usersOf } from "./sites.ts";

const loadWork = () => import("./work.ts");

/**
 * Keeps each worktree on disk for as long as a chat needs it. Whatever changes that need marks the worktree's site
 * unsettled in its own transaction, and the git work follows, so that a crash only puts it off.
 */
export class Worktrees implements Feature {
  readonly #host: Host;
  readonly #closing = new AbortController();
  /** One for each worktree, and one for each session's moves. */
  readonly #lanes = new Lanes();
  /** Of the reviews that are under way. */
  readonly #reports = new Map<string, Promise<string | undefined>>();
  /** Deleted chats whose agents may still be running, each with its worktree. */
  readonly #leaving = new Map<ChatId, string>();

  constructor(host: Host) {
    this.#host = host;
  }

  /** Aborted when the host stops. */
  get closing(): AbortSignal {
    return this.#closing.signal;
  }

  async beforeTurn(id: ChatId, _turnId: string, stopped: AbortSignal): Promise<void> {
    const host = this.#host;
    const { sessionId, move } = host.ledger.chat(id);
    if (move ?? host.ledger.session(sessionId).move) {
      await this.inOrder(sessionId, async () => (await loadWork()).carryOutMoves(host, id));
    }
    const path = siteOf(host, id)?.worktree.path;
    if (!path) return;
    await this.inOrder(path, async () => {
      const { bringBack, setUp } = await loadWork();
      await bringBack(host, path);
      // Git knows nothing of a folder that has no files.
      mkdirSync(sessionOf(host, host.ledger.chat(id)).cwd, { recursive: true });
      await setUp(host, id, path, stopped);
    });
  }

  async afterTurn(id: ChatId): Promise<void> {
    const site = siteOf(this.#host, id);
    if (site?.unsettled) this.#settleSoon(site.worktree.path);
  }

  removingChat({ id, sessionId, workspace }: Chat): void {
    const host = this.#host;
    if (workspace) host.ledger.beforeCommit(() => announceFolders(host, sessionId));
    const path = siteOf(host, id)?.worktree.path;
    if (!path) return;
    this.#leaving.set(id, path);
    this.review(path);
  }

  recover(): void {
    for (const path of this.#host.store.sites.unsettled()) this.review(path);
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await this.#lanes.settled();
  }

  /** Makes the chat's worktree exist, if it has one. An archived chat's goes again when the host next starts. */
  ensure(id: ChatId): Promise<void> {
    return this.ensureAt(sessionOf(this.#host, this.#host.ledger.chat(id)).cwd);
  }

  async ensureAt(folder: string): Promise<void> {
    const path = this.#host.store.sites.around(folder)?.worktree.path;
    if (path) await this.inOrder(path, async () => (await loadWork()).bringBack(this.#host, path));
  }

  /** The paths of the host's worktrees in which a session's chats work. */
  usedBy(session: SessionId): string[] {
    const sites = this.#host.store.chats.inSession(session).map((id) => siteOf(this.#host, id));
    return [...new Set(sites.flatMap((site) => site?.worktree.path ?? []))];
  }

  /** Says that who needs this worktree may have changed. */
  review(path: string): void {
    const host = this.#host;
    if (!host.store.sites.get(path)) return;
    updateSite(host, path, { unsettled: true });
    host.ledger.afterCommit(() => this.#settleSoon(path));
  }

  /** Waits for the reviews that are under way, and says what became of the work in those worktrees. */
  async outcome(paths: string[]): Promise<string | undefined> {
    const reports = await Promise.all(paths.map(async (path) => this.#reports.get(path)));
    return reports.filter(Boolean).join("\n") || undefined;
  }

  /** Runs `work` once all the earlier work under this key has ended. */
  inOrder<Result>(key: string, work: () => Promise<Result>): Promise<Result> {
    return this.#lanes.run(key, () => {
      this.closing.throwIfAborted();
      return work();
    });
  }

  #settleSoon(path: string): void {
    const settled = this.#settle(path).catch((error: unknown) => {
      if (!this.closing.aborted) this.#host.log.error({ err: error, path }, "a worktree could not be settled");
      return undefined;
    });
    const latest = Promise.all([this.#reports.get(path), settled]).then(([earlier, report]) => {
      if (this.#reports.get(path) === latest) this.#reports.delete(path);
      return report ?? earlier;
    });
    this.#reports.set(path, latest);
  }

  async #settle(path: string): Promise<string | undefined> {
    const host = this.#host;
    const users = usersOf(host, path);
    const leaving = [...this.#leaving].flatMap(([id, left]) => (left === path ? [id] : []));
    const idle = users.some(needsIt) ? [] : users.map(({ chat }) => chat.id);
    // Before joining the lane, where a turn that these wait for may itself be waiting.
    await Promise.all([...leaving, ...idle].map((id) => host.runners.stop(id)));
    for (const id of leaving) this.#leaving.delete(id);
    return this.inOrder(path, async () => (await loadWork()).settle(host, path));
  }
}
