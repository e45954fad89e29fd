// What this host publishes on the board, and what it has read there of the others.
import { basename } from "node:path";
import type { Host } from "../host/host.ts";
import { levelOf } from "../host/session-config.ts";
import { chatAt, sessionOf } from "../host/targets.ts";
import { clip } from "../host/text.ts";
import type { SessionId } from "../protocol/identity.ts";
import type { Chat, Session } from "../store/records.ts";
import type { BoardUser } from "./carrier/board.ts";
import {
  type ChatCard,
  isolationOf,
  type MachineCard,
  machineCard,
  MAX_CHATS,
  MAX_MODELS,
  MAX_TEXT,
  modelCard,
  type SessionCard,
  sessionCard,
  shownMeta,
} from "./cards.ts";
import type { Fleet } from "./fleet.ts";
import { withoutPrivateChats } from "./private-chats.ts";

const CARDS_KEY = "fleet.cards";
export const MACHINE_KEY = "card";
const SESSION_PREFIX = "s.";

/** A client chooses a session's id, which need not be a valid key. */
export const sessionKey = (id: SessionId): string => SESSION_PREFIX + Buffer.from(id).toString("base64url");

const sessionIn = (key: string): SessionId | undefined =>
  key.startsWith(SESSION_PREFIX)
    ? (Buffer.from(key.slice(SESSION_PREFIX.length), "base64url").toString() as SessionId)
    : undefined;

export class Directory implements BoardUser {
  /** While it is set, this host publishes nothing. */
  isWithdrawn = false;
  readonly #fleet: Fleet;
  readonly #host: Host;
  /** Stored too, so that a host that starts while the server is away still knows who is missing. */
  readonly #cards: Map<string, MachineCard>;

  constructor(fleet: Fleet) {
    this.#fleet = fleet;
    this.#host = fleet.host;
    this.#cards = new Map(fleet.host.store.facts.get<[string, MachineCard][]>(CARDS_KEY));
  }

  /** The other machines', by name. */
  get cards(): ReadonlyMap<string, MachineCard> {
    return this.#cards;
  }

  ownCard(): MachineCard {
    const { catalog, options } = this.#host;
    const { membership, remotes } = this.#fleet;
    const agents = catalog.ids().flatMap((provider) => {
      const { state, displayName } = catalog.status(provider);
      if (state !== "ready" && state !== "unchecked") return [];
      const listed = catalog.usableModels(provider)?.slice(0, MAX_MODELS);
      const models = listed?.flatMap((model) => modelCard.safeParse(model).data ?? []);
      return [{ provider, displayName: clip(displayName, MAX_TEXT), models }];
    });
    return {
      labels: membership.labels,
      level: membership.level,
      defaultAgent: options.defaultAgent(),
      agents,
      projects: membership.offers.map((path) => ({ name: basename(path), path, remote: remotes.of(path) })),
    };
  }

  /** With `onlyChat`, it tells of no other chat but the default one. */
  describe(session: Session, onlyChat?: Chat): SessionCard {
    return withoutPrivateChats(this.#fleet, this.describeFully(session, onlyChat));
  }

  /** For a machine that one of its chats gives work. */
  describeFully({ id }: Session, onlyChat?: Chat): SessionCard {
    const host = this.#host;
    const session = host.ledger.session(id);
    const { uri, agent, createdAt, cwd, project, hasEdits, pullRequest, defaultChat, state } = session;
    const main = host.ledger.chat(defaultChat);
    const peers = onlyChat
      ? [host.ledger.chat(onlyChat.id)]
      : state.chats
          .slice(1 - MAX_CHATS)
          .map(({ resource }) => chatAt(host, resource))
          .filter((chat) => this.#fleet.offers.covers(sessionOf(host, chat)));
    return {
      uri,
      agent,
      createdAt,
      cwd,
      project,
      remote: this.#fleet.remotes.of(project),
      title: clip(state.title, MAX_TEXT),
      status: state.status,
      level: levelOf(session),
      isolation: isolationOf(session),
      hasEdits,
      pullRequest,
      chats: [describeChat(main), ...peers.filter((chat) => chat.id !== main.id).map(describeChat)],
      isPartial: onlyChat !== undefined || state.chats.length >= MAX_CHATS || undefined,
      _meta: shownMeta.parse(state._meta),
    };
  }

  ownKeys(): string[] {
    return [MACHINE_KEY, ...this.#host.store.sessions.listedIn(this.#fleet.offers.projects).map(sessionKey)];
  }

  ownValue(key: string): unknown {
    if (this.isWithdrawn) return undefined;
    if (key === MACHINE_KEY) return this.ownCard();
    const id = sessionIn(key);
    let card: SessionCard | undefined;
    // A damaged session must not keep the others off the board.
    this.#host.ledger.guarded(() => {
      const session = id && this.published(id);
      if (session) card = this.describe(session);
    });
    return card;
  }

  /** The session, if it belongs on the board. */
  published(id: SessionId): Session | undefined {
    const session = this.#host.ledger.findSession(id);
    return session?.listed && this.#fleet.offers.covers(session) ? session : undefined;
  }

  startingOver(): void {
    this.#fleet.leftovers.seen.clear();
  }

  changed(machine: string, key: string, value: unknown): void {
    if (key === MACHINE_KEY) return this.#cardChanged(machine, value);
    const id = sessionIn(key);
    const card = sessionCard.safeParse(value).data;
    if (!id || (!card && value !== undefined)) return;
    const { leftovers, standIns } = this.#fleet;
    if (card) leftovers.seen.add(id);
    else leftovers.seen.delete(id);
    standIns.follow(machine, id, card);
  }

  forgetAll(): void {
    this.#host.store.facts.set(CARDS_KEY, []);
  }

  #cardChanged(machine: string, value: unknown): void {
    const card = machineCard.safeParse(value).data;
    if (card) this.#cards.set(machine, card);
    else if (value === undefined && this.#cards.delete(machine)) this.#fleet.machineLeft(machine);
    else return;
    this.#host.ledger.transact(() => this.#host.store.facts.set(CARDS_KEY, [...this.#cards]));
  }
}

function describeChat({ uri, ancestors, model, changes, state }: Chat): ChatCard {
  const { title, status, modifiedAt, activity, interactivity, origin, _meta } = state;
  return {
    uri,
    ancestors,
    title: clip(title, MAX_TEXT),
    status,
    modifiedAt,
    activity: activity && clip(activity, MAX_TEXT),
    model: model?.id,
    changes,
    interactivity,
    // Without the text that was selected.
    origin: origin?.kind === "sideChat" ? { kind: origin.kind, chat: origin.chat, turnId: origin.turnId } : origin,
    _meta: shownMeta.parse(_meta),
  };
}
