import { pathToFileURL } from "node:url";
import packageJson from "../../package.json" with { type: "json" };
import { detachClient } from "../host/dispatch/session-actions.ts";
import { homeFolder } from "../host/folders.ts";
import type { Host } from "../host/host.ts";
import { noteConnection } from "../host/link-authority.ts";
import { channelExists, snapshot } from "../host/snapshots.ts";
import type { Envelope } from "../protocol/actions.ts";
import { AUTOMATION_CAPABILITIES } from "../protocol/automations.ts";
import { ErrorCode, invalid, ProtocolError } from "../protocol/errors.ts";
import { ROOT_CHANNEL } from "../protocol/identity.ts";
import { MAX_SUBSCRIPTIONS } from "../protocol/limits.ts";
import type { ParamsOf, ResultOf, Snapshot } from "../protocol/messages.ts";
import { negotiateVersion } from "../protocol/versions.ts";
import type { Hub, Listener, Subscription } from "./hub.ts";

/** How long a client may stay away and still count as attending its sessions. */
const ABSENCE_MS = 30_000;
const REMEMBERED_CLIENTS = 1000;

interface Socket {
  push(frame: Buffer): void;
  unreadBytes(): number;
  drop(): void;
}

/** A client that has shaken hands, on one connection. */
export interface Peer extends Listener, Socket {
  /** From its `clientInfo`. */
  readonly name?: string;
}

/** Handshakes and subscriptions, and the memory of clients that lets them reconnect. */
export class Clients {
  readonly #host: Host;
  readonly #hub: Hub;
  /** Each client's latest connection, open or not. Oldest first. */
  readonly #known = new Map<string, Peer>();
  readonly #connected = new WeakSet<Peer>();
  readonly #startSeq: number;
  #closed = false;

  constructor(host: Host, hub: Hub) {
    this.#host = host;
    this.#hub = hub;
    this.#startSeq = host.ledger.serverSeq;
  }

  initialize(
    socket: Socket,
    address: string,
    params: ParamsOf<"initialize">,
  ): { peer: Peer; result: ResultOf<"initialize"> } {
    const protocolVersion = negotiateVersion(params.protocolVersions);
    checkSubscriptions(params.initialSubscriptions?.length ?? 0);
    noteConnection(this.#host, address, params._meta);
    const peer = this.connect(socket, params.clientId, params.clientInfo?.name);
    const channels = (params.initialSubscriptions ?? []).filter((channel) => channelExists(this.#host, channel));
    const snapshots = channels.map((channel) => this.subscribe(peer, channel, {}));
    const serverInfo = { name: "hostler", version: packageJson.version };
    const { serverSeq } = this.#host.ledger;
    const defaultDirectory = pathToFileURL(homeFolder(this.#host)).href;
    return {
      peer,
      result: {
        protocolVersion,
        serverSeq,
        snapshots,
        serverInfo,
        defaultDirectory,
        automations: AUTOMATION_CAPABILITIES,
        completionTriggerCharacters: ["@", "#", "/"],
      },
    };
  }

  reconnect(socket: Socket, params: ParamsOf<"reconnect">): { peer: Peer; result: ResultOf<"reconnect"> } {
    const { clientId, lastSeenServerSeq, subscriptions } = params;
    checkSubscriptions(subscriptions.length);
    const old = this.#known.get(clientId);
    // This code, and no other, makes VS Code initialize afresh.
    if (!old) throw new ProtocolError(ErrorCode.notFound, "The host does not know this client. Send initialize.");
    this.disconnect(old);
    old.drop();

    const peer = this.connect(socket, clientId, old.name);
    const live = subscriptions.filter((channel) => channelExists(this.#host, channel));
    const kept = new Map([...old.subscriptions].filter(([channel]) => live.includes(channel)));
    const canReplay = live.every((channel) => kept.has(channel));
    const fromSeqs = new Map([...kept].map(([channel, { fromSeq }]) => [channel, fromSeq]));
    const actions = canReplay ? this.missed(clientId, lastSeenServerSeq, fromSeqs) : undefined;
    if (!actions) {
      const snapshots = live.map((channel) => this.subscribe(peer, channel, kept.get(channel) ?? {}));
      return { peer, result: { type: "snapshot", snapshots } };
    }
    for (const [channel, subscription] of kept) this.#hub.subscribe(peer, channel, subscription);
    const missing = subscriptions.filter((channel) => !kept.has(channel));
    return { peer, result: { type: "replay", actions: actions as Envelope[], missing } };
  }

  /** Absent when only snapshots can catch the client up. */
  missed(clientId: string, lastSeenSeq: number, fromSeqs: Map<string, number>): Envelope<unknown>[] | undefined {
    // A client whose last action is from before a restart has lost the snapshots that it was sent since.
    const isFromThisRun = this.#startSeq <= lastSeenSeq && lastSeenSeq <= this.#host.ledger.serverSeq;
    return isFromThisRun ? this.#hub.replayLog.since(lastSeenSeq, clientId, fromSeqs) : undefined;
  }

  /** Takes the snapshot and starts the subscription in one step. */
  subscribe(peer: Peer, channel: string, options: Omit<Subscription, "fromSeq">): Snapshot {
    if (!peer.subscriptions.has(channel)) checkSubscriptions(peer.subscriptions.size + 1);
    const taken = snapshot(this.#host, channel, options.lastTurns);
    // A client that subscribes again may lose this answer, and ask for a replay from its first snapshot.
    const fromSeq = peer.subscriptions.get(channel)?.fromSeq ?? taken.fromSeq;
    if (this.#connected.has(peer)) this.#hub.subscribe(peer, channel, { ...options, fromSeq });
    if (channel === ROOT_CHANNEL) this.#host.catalog.refreshStale();
    return taken;
  }

  unsubscribe(peer: Peer, channel: string): void {
    this.#hub.unsubscribe(peer, channel);
    detachClient(this.#host, peer.clientId, channel);
    this.#releaseIfUnused(channel);
  }

  disconnect(peer: Peer): void {
    if (!this.#connected.delete(peer)) return;
    this.#hub.leave(peer);
    this.#host.clock.after(ABSENCE_MS, () => {
      if (this.#closed) return;
      this.#host.ledger.guarded(() => {
        if (!this.#hub.isConnected(peer.clientId)) detachClient(this.#host, peer.clientId);
        for (const channel of peer.subscriptions.keys()) this.#releaseIfUnused(channel);
      });
    });
  }

  close(): void {
    this.#closed = true;
  }

  #releaseIfUnused(channel: string): void {
    if (!this.#hub.hasSubscribers(channel)) for (const feature of this.#host.features) feature.released?.(channel);
  }

  connect(socket: Socket, clientId: string, name?: string): Peer {
    const peer: Peer = {
      clientId,
      name,
      subscriptions: new Map(),
      push: (frame) => socket.push(frame),
      unreadBytes: () => socket.unreadBytes(),
      drop: () => socket.drop(),
    };
    this.#known.delete(clientId);
    this.#known.set(clientId, peer);
    for (const id of this.#known.keys()) {
      if (this.#known.size <= REMEMBERED_CLIENTS) break;
      if (!this.#hub.isConnected(id)) this.#known.delete(id);
    }
    this.#connected.add(peer);
    this.#hub.join(peer);
    return peer;
  }
}

function checkSubscriptions(count: number): void {
  if (count > MAX_SUBSCRIPTIONS) {
    throw invalid(`A connection has at most ${MAX_SUBSCRIPTIONS} subscriptions. Unsubscribe from some first.`);
  }
}
