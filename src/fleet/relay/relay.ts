// Lets this host's clients and tools use other machines' sessions, and serves theirs the sessions that it offers.
import type { PlanUser } from "../../host/changes/merging.ts";
import type { Client } from "../../host/dispatch/dispatch.ts";
import type { Feature, FeatureChannel } from "../../host/feature.ts";
import type { Place } from "../../host/fleet-route.ts";
import type { AnswerHere, ChatReading, RelayRoute } from "../../host/relay-route.ts";
import { channelExists } from "../../host/snapshots.ts";
import { isIdTaken } from "../../host/targets.ts";
import { ErrorCode, ProtocolError } from "../../protocol/errors.ts";
import { parseTarget, type TaskId } from "../../protocol/identity.ts";
import { fieldsOf } from "../../protocol/json.ts";
import type { ParamsOf } from "../../protocol/messages.ts";
import { parseParams } from "../../protocol/schemas/index.ts";
import type { JsonObject } from "../../protocol/state.ts";
import type { Chat } from "../../store/records.ts";
import type { Fleet, FleetPart } from "../fleet.ts";
import { machineOfStandIn } from "../stand-in-records.ts";
import { remoteBehind } from "./channels.ts";
import { Dispatches } from "./dispatches.ts";
import { Epochs } from "./epochs.ts";
import { Forwarding, learnSession } from "./forwarding.ts";
import { noteOrigin, withMergePlan } from "./merge.ts";
import { answerReadings } from "./owner/readings.ts";
import { Visitors } from "./owner/visitors.ts";
import { Replicas } from "./replicas.ts";
import type { Switchboard } from "./switchboard.ts";
import { keepUnsent } from "./unsent.ts";
import { Waiting } from "./waiting.ts";
import { READ } from "./wire.ts";

/** The field of each handshake that lists its channels. */
const HANDSHAKES = new Map([
  ["initialize", "initialSubscriptions"],
  ["reconnect", "subscriptions"],
]);

export class Relay implements RelayRoute, FleetPart, Feature {
  readonly #fleet: Fleet;
  readonly #epochs: Epochs;
  readonly #waiting: Waiting;
  readonly #replicas: Replicas;
  readonly #dispatches: Dispatches;
  readonly #forwarding: Forwarding;
  readonly #visitors: Visitors;

  constructor(fleet: Fleet, switchboard: Switchboard) {
    this.#fleet = fleet;
    this.#waiting = new Waiting(fleet.host);
    // In this order, so that a channel catches up before anything new is sent or asked.
    this.#epochs = new Epochs(fleet);
    this.#replicas = new Replicas(fleet, this.#epochs, switchboard, (chat) => this.#waiting.in(chat));
    this.#dispatches = new Dispatches(fleet, this.#epochs, this.#replicas, this.#waiting);
    this.#forwarding = new Forwarding(fleet, this.#epochs);
    this.#visitors = new Visitors(fleet, switchboard);
    answerReadings(fleet);
  }

  channel(uri: string): FeatureChannel | undefined {
    const remote = remoteBehind(this.#fleet.host, uri);
    return (
      remote && {
        state: (lastTurns) => this.#replicas.snapshot(uri, remote, lastTurns),
        prepare: (action, from) => this.#dispatches.prepare(uri, remote, action, from),
      }
    );
  }

  prepare(method: string, params: unknown): Promise<void> | undefined {
    if (method === "subscribe") {
      const { channel, delivery, view } = parseParams(method, params);
      return this.#open(channel, { delivery, view });
    }
    const channels = fieldsOf(params)[HANDSHAKES.get(method) ?? ""];
    if (!HANDSHAKES.has(method) || !Array.isArray(channels)) return undefined;
    const opened = channels.flatMap((channel) => this.#open(String(channel)) ?? []);
    return opened.length > 0 ? Promise.allSettled(opened).then(() => {}) : undefined;
  }

  forward(client: Client, method: string, params: unknown, here: AnswerHere): Promise<unknown> | undefined {
    return this.#forwarding.forward(client, method, params, here);
  }

  async create(client: Client, place: Place, folder: string, params: { channel: string; config: JsonObject }) {
    const { host } = this.#fleet;
    const { machine, agent: provider, cwd } = place;
    const target = parseTarget(params.channel);
    if (target?.kind === "session" && isIdTaken(host, target.session)) {
      throw new ProtocolError(ErrorCode.sessionAlreadyExists, `${params.channel} already exists.`);
    }
    await this.#epochs.request(
      machine,
      "createSession",
      { ...params, provider, workingDirectories: [cwd] },
      client.name,
    );
    const { id } = await learnSession(this.#fleet, machine, params.channel);
    host.ledger.transact(() => noteOrigin(host, id, folder));
  }

  read(reading: ChatReading, chat: Chat, reader: Chat, input: object): Promise<JsonObject> {
    return this.#fleet.carrier.live.call(machineOfStandIn(chat), READ, {
      reading,
      channel: chat.uri,
      reader: reader.uri,
      input,
    });
  }

  async search(params: ParamsOf<"x-hostler/search">, reader?: Chat) {
    const { searchEverywhere } = await import("./search.ts");
    return searchEverywhere(this.#fleet, params, reader);
  }

  withMergePlan<Result>(chat: Chat, use: PlanUser<Result>): Promise<Result> {
    return withMergePlan(this.#fleet, chat, machineOfStandIn(chat), use);
  }

  /** How many messages of people's are still to be sent to that machine. */
  waitingFor(machine: string): number {
    return this.#waiting.chatsOn(machine).flatMap((chat) => this.#waiting.in(chat)).length;
  }

  released(uri: string): void {
    this.#replicas.releaseIfUnused(uri);
  }

  taskChanged(task: TaskId): void {
    this.#visitors.taskChanged(task);
  }

  removingChat(chat: Chat): void {
    if (chat.machine === undefined) return;
    const unsent = this.#waiting.in(chat).map(({ message }) => message);
    keepUnsent(this.#fleet.host, chat, unsent);
    this.#waiting.remove(chat);
    this.#replicas.removeChat(chat.id);
  }

  async close(): Promise<void> {
    this.#visitors.close();
    this.#replicas.close();
  }

  #open(uri: string, params?: JsonObject): Promise<void> | undefined {
    const { host } = this.#fleet;
    const remote = remoteBehind(host, uri);
    if (remote) return this.#replicas.open(uri, remote, params);
    // A client hears of a new chat from its session, which can be ahead of the board.
    const listing = channelExists(host, uri) ? undefined : this.#replicas.sessionListing(uri);
    const machine = listing && remoteBehind(host, listing)?.machine;
    if (!listing || !machine) return undefined;
    return learnSession(this.#fleet, machine, listing).then(() => {
      const learnt = remoteBehind(host, uri);
      return learnt && this.#replicas.open(uri, learnt, params);
    });
  }
}
