import { existsSync } from "node:fs";
import { ErrorCode, invalid, messageOf, ProtocolError } from "../../protocol/errors.ts";
import { ROOT_CHANNEL } from "../../protocol/identity.ts";
import { MAX_TERMINALS } from "../../protocol/limits.ts";
import type { Params } from "../../protocol/schemas/params.ts";
import type { JsonObject } from "../../protocol/state.ts";
import type { Session } from "../../store/records.ts";
import type { Feature, FeatureChannel } from "../feature.ts";
import { existingFolder, homeFolder } from "../folders.ts";
import type { Host } from "../host.ts";
import { findChannel, sessionOf } from "../targets.ts";
import { headline } from "../text.ts";
import { claimingChat, hasHolderLeft } from "./claims.ts";
import type { Terminal } from "./terminal.ts";

/** Any scheme, short of those of AHP's other channels. */
const TERMINAL_URI = /^(?!ahp-(?!terminal:))[a-z][a-z\d+.-]*:./i;

/** The shells that clients have opened. One outlives its client, so that closing a window stops no work. */
export class Terminals implements Feature {
  readonly #host: Host;
  readonly #terminals = new Map<string, Terminal>();
  #isClosed = false;

  constructor(host: Host) {
    this.#host = host;
  }

  async create(params: Params<"createTerminal">): Promise<void> {
    const host = this.#host;
    const { Terminal } = await import("./terminal.ts").catch(cannotStart);
    if (this.#isClosed) throw invalid("The host is stopping.");
    this.#refuseUri(params.channel);
    const chat = claimingChat(host, params.claim);
    // A session's scratch folder is not made before its first turn, and an archived one's worktree is gone.
    const own = chat && sessionOf(host, chat).cwd;
    const cwd = existingFolder(params.cwd ?? (own && existsSync(own) ? own : homeFolder(host)));
    if (this.#terminals.size >= MAX_TERMINALS) this.#makeRoom();
    try {
      this.#terminals.set(params.channel, new Terminal(host, { ...params, cwd }, () => this.#announce()));
    } catch (error) {
      cannotStart(error);
    }
    this.#announce();
  }

  /** One that does not exist is no error: VS Code disposes of a terminal twice. */
  dispose(uri: string): void {
    const terminal = this.#terminals.get(uri);
    if (!terminal) return;
    this.#terminals.delete(uri);
    void terminal.close(); // the supervisor waits for it, should the host stop first
    this.#host.ledger.closeChannel(uri);
    this.#announce();
  }

  /** As the root channel lists them. */
  list(): JsonObject[] {
    return [...this.#terminals.values()].map(({ uri, state: { title, claim, lifecycle } }) => ({
      resource: uri,
      title,
      claim,
      lifecycle,
    }));
  }

  channel(uri: string): FeatureChannel | undefined {
    const terminal = this.#terminals.get(uri);
    if (!terminal) return undefined;
    return { state: () => terminal.state, dispatch: (action, { origin }) => terminal.dispatch(action, origin) };
  }

  removingSession(session: Session): void {
    for (const { uri, state } of this.#terminals.values()) {
      if (state.claim.kind !== "session" || state.claim.session !== session.uri) continue;
      this.#host.ledger.afterCommit(() => this.dispose(uri));
    }
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await Promise.all([...this.#terminals.values()].map((terminal) => terminal.close()));
  }

  #refuseUri(uri: string): void {
    if (this.#host.features.some((feature) => feature.channel?.(uri)) || findChannel(this.#host, uri)) {
      throw new ProtocolError(ErrorCode.alreadyExists, `${uri} already exists.`);
    }
    if (!TERMINAL_URI.test(uri)) throw invalid(`A terminal's channel has the form ahp-terminal:/<id>, unlike ${uri}.`);
  }

  /** Of those that nobody follows, ends one that has exited, or else the quietest whose client has left. */
  #makeRoom(): void {
    const host = this.#host;
    const unfollowed = [...this.#terminals.values()]
      .filter(({ uri }) => !host.options.audience.hasSubscribers(uri))
      .sort((one, other) => one.lastActiveMs - other.lastActiveMs);
    const spare =
      unfollowed.find(({ hasExited }) => hasExited) ?? unfollowed.find(({ state }) => hasHolderLeft(host, state.claim));
    if (!spare) throw invalid(`${MAX_TERMINALS} terminals are in use, which is the most. Close one first.`);
    this.dispose(spare.uri);
  }

  #announce(): void {
    const action = { type: "root/terminalsChanged", terminals: this.list() };
    this.#host.ledger.publish({ channel: ROOT_CHANNEL, action });
  }
}

/** Such as on a platform for which node-pty has no binary, or when the system has run out of terminals. */
function cannotStart(error: unknown): never {
  throw new ProtocolError(
    ErrorCode.internal,
    `This machine cannot start a terminal: ${headline(messageOf(error), 200)}`,
  );
}
