// What passes between the host of a client and the owner of a session.
// An epoch lasts while the first can reach the second. Within one, nothing is lost, and all comes in order.
import * as z from "zod";
import { count, flag, id, jsonObject, string, time, uri } from "../../protocol/schemas/values.ts";
import { MEGABYTE } from "../../protocol/sizes.ts";
import { sessionCard } from "../cards.ts";

const epoch = id();
const channel = uri();
const clientName = string().optional();
export const objectId = z.string().regex(/^[0-9a-f]{40,64}$/);

/** In base64 it still fits one live message. */
export const MAX_PACK_BYTES = 32 * MEGABYTE;

export const envelope = z.object({
  channel,
  action: jsonObject(),
  serverSeq: count(),
  origin: z.object({ clientId: id(), clientSeq: z.number() }).optional(),
  rejectionReason: string().optional(),
});
export type WireEnvelope = z.infer<typeof envelope>;

/** The client id under which a machine's clients appear at the owner. */
export const clientIdOf = (machine: string): string => `machine:${machine}`;

/** With `since`, the actions after that one will do in place of a snapshot. */
export const FOLLOW = {
  name: "relay.follow",
  body: z.object({ epoch, channel, params: jsonObject(), since: count().optional() }),
};
export const UNFOLLOW = { name: "relay.unfollow", body: z.object({ epoch, channel }) };

/** One for each `FOLLOW`. It is no call's answer, since it has to keep its place among the actions. */
export const FOLLOWED = {
  name: "relay.followed",
  body: z.object({
    epoch,
    channel,
    outcome: z.union([
      z.object({ state: jsonObject(), fromSeq: count() }),
      z.object({ missed: z.array(envelope), fromSeq: count() }),
      z.object({ code: z.int(), message: string() }),
    ]),
  }),
};
export type Followed = z.infer<typeof FOLLOWED.body>["outcome"];

/** A `late` message has waited for the owner, and may have reached it before. */
export const DISPATCH = {
  name: "relay.dispatch",
  body: z.object({ epoch, clientName, channel, clientSeq: count(), action: z.unknown(), late: flag().optional() }),
};
export type Dispatch = z.infer<typeof DISPATCH.body>;

export const ACTION = { name: "relay.action", body: z.object({ epoch, envelope }) };
export const TASK_CHANGED = { name: "relay.taskChanged", body: id() };
/** The owner has lost sight of the other, which may not have noticed. */
export const ENDED = { name: "relay.ended", body: epoch };

export const REQUEST = {
  name: "relay.request",
  body: z.object({ epoch, clientName, method: id(), params: z.unknown() }),
  result: z.unknown(),
};

export const DESCRIBE = { name: "relay.describe", body: channel, result: sessionCard };

export const OLDER_TURNS = {
  name: "relay.olderTurns",
  body: z.object({ channel, cursor: id().optional() }),
  result: z.object({ turns: z.array(jsonObject()), turnsNextCursor: id().optional() }),
};

export const READ = {
  name: "relay.read",
  body: z.object({ reading: z.enum(["context", "changes"]), channel, reader: channel, input: z.unknown() }),
  result: jsonObject(),
};

export const SEARCH = {
  name: "relay.search",
  body: z.object({
    params: z.unknown(),
    projects: z.array(string()),
    /** Every turn that the reader may read has one of these. */
    tags: z.array(z.string().regex(/^@[0-9a-f]+$/)).optional(),
  }),
  result: z.object({
    /** Each with the cursor of a page that starts with it. */
    found: z.array(
      z.object({
        cursor: id(),
        hit: z.object({
          chat: channel,
          turn: z.object({ id: id(), number: count() }).optional(),
          time: time(),
          snippets: z.array(
            z.object({
              field: z.enum(["title", "message", "reply", "tool"]),
              text: string(),
              matches: z.array(z.object({ start: count(), end: count() })),
            }),
          ),
        }),
      }),
    ),
    indexing: z.enum(["underWay", "failed"]).optional(),
  }),
};

/** The `pack` holds, in base64, the objects of the work that cannot be reached from `haves`. */
export const WORK = {
  name: "relay.work",
  body: z.object({ channel, haves: z.array(objectId) }),
  result: z.object({
    pack: string(),
    /** The worktree, and the chat under which its changes are counted. */
    root: string(),
    leader: channel,
    source: z.object({ now: objectId, head: objectId.optional(), startCommit: objectId, nested: z.array(string()) }),
  }),
};
