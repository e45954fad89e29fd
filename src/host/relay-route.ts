// What the core asks of a fleet when a client or a tool names a session that is on another machine.
import type { ParamsOf } from "../protocol/messages.ts";
import type { JsonObject } from "../protocol/state.ts";
import type { Chat } from "../store/records.ts";
import type { PlanUser } from "./changes/merging.ts";
import type { Client } from "./dispatch/dispatch.ts";
import type { FeatureChannel } from "./feature.ts";
import type { Place } from "./fleet-route.ts";
import type { Findings } from "./search/find.ts";

export type ChatReading = "context" | "changes";

/** Has this host answer the request after all, with those params. */
export type AnswerHere = (params: object) => unknown;

export interface RelayRoute {
  /** Absent unless the channel is another machine's. */
  channel(uri: string): FeatureChannel | undefined;
  /** Fetches the channels that a handshake or a subscription is about to take snapshots of. Absent if none is remote. */
  prepare(method: string, params: unknown): Promise<void> | undefined;
  /** Absent if the request is this host's to answer. */
  forward(client: Client, method: string, params: unknown, here: AnswerHere): Promise<unknown> | undefined;
  /** `folder` is the local one for which `place` was found. */
  create(client: Client, place: Place, folder: string, params: { channel: string; config: JsonObject }): Promise<void>;
  /** What a reading tool answers on the chat's own machine. */
  read(reading: ChatReading, chat: Chat, reader: Chat, input: object): Promise<JsonObject>;
  search(params: ParamsOf<"x-hostler/search">, reader?: Chat): Promise<Findings>;
  /** Fetches the work in the chat's worktree, and plans its merge into a checkout here. */
  withMergePlan<Result>(chat: Chat, use: PlanUser<Result>): Promise<Result>;
}
