// Three clients act at random while their links fail and the host restarts, and all end with the host's state.
import { randomUUID } from "node:crypto";
import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { type Client, connect, RejectionError, ROOT_CHANNEL, type Subscription } from "../../src/client/index.ts";
import { puppetHost } from "../support/host/puppet.ts";
import { relayForTest } from "../support/host/relay.ts";
import { userTurn } from "../support/host/wire.ts";

/** Together more than the host keeps for replay. */
const FLOOD = { count: 6, text: "x".repeat(900_000) };

type Rig = Awaited<ReturnType<typeof puppetHost>>;
type Copies = Record<"root" | "session" | "chat" | "annotations", Subscription<any>>;

const message = (text: string) => ({ text, origin: { kind: "user" } });
const pick = <Item>(items: Item[] | undefined, n: number) => items?.[n % items.length];

/** Each builds an action from one client's own, perhaps stale, copy. So the host rejects many of them. */
const ACTIONS: Record<string, (copies: Copies, n: number) => [keyof Copies, object]> = {
  start: (_, n) => ["chat", userTurn(`Turn ${n}`)],
  cancel: ({ chat }) => ["chat", { type: "chat/turnCancelled", turnId: chat.state.activeTurn?.id, duration: 1 }],
  resume: ({ chat }) => ["chat", { type: "chat/turnResume", turnId: chat.state.turns.at(-1)?.id }],
  truncate: ({ chat }, n) => ["chat", { type: "chat/truncated", turnId: pick<any>(chat.state.turns, n)?.id }],
  queue: (_, n) => [
    "chat",
    { type: "chat/pendingMessageSet", kind: n % 3 ? "queued" : "steering", id: randomUUID(), message: message(`${n}`) },
  ],
  unqueue: ({ chat }, n) => [
    "chat",
    { type: "chat/pendingMessageRemoved", kind: "queued", id: pick<any>(chat.state.queuedMessages, n)?.id },
  ],
  reorder: ({ chat }) => [
    "chat",
    { type: "chat/queuedMessagesReordered", order: (chat.state.queuedMessages ?? []).map(({ id }) => id).toReversed() },
  ],
  allow: ({ chat: { state } }) => [
    "chat",
    {
      type: "chat/toolCallConfirmed",
      turnId: state.activeTurn?.id,
      toolCallId: state.activeTurn?.responseParts.findLast(({ toolCall }) => toolCall)?.toolCall.toolCallId,
      approved: true,
      confirmed: "user-action",
    },
  ],
  draft: (_, n) => ["chat", { type: "chat/draftChanged", draft: n % 4 ? message(`Draft ${n}`) : undefined }],
  rename: (_, n) => ["session", { type: "session/titleChanged", title: `Title ${n}` }],
  read: (_, n) => ["session", { type: "session/isReadChanged", isRead: n % 2 === 0 }],
  level: (_, n) => [
    "session",
    { type: "session/configChanged", config: { permissionLevel: pick(["ask", "full"], n) } },
  ],
  comment: ({ session }, n) => [
    "annotations",
    {
      type: "annotations/set",
      annotation: {
        id: `comment-${n % 3}`,
        origin: { session: session.uri },
        resource: "file:///a.ts",
        resolved: false,
        entries: [{ id: "first", text: `Comment ${n}` }],
      },
    },
  ],
  uncomment: (_, n) => ["annotations", { type: "annotations/removed", annotationId: `comment-${n % 3}` }],
};

const step = fc.record({
  who: fc.nat(2),
  n: fc.nat(99),
  what: fc.oneof(
    { weight: 20, arbitrary: fc.constantFrom("start", "queue", ...Object.keys(ACTIONS)) },
    { weight: 12, arbitrary: fc.constantFrom("say", "say", "askToRun", "end") },
    { weight: 10, arbitrary: fc.constantFrom("cut", "loseReplies", "mend", "mend") },
    { weight: 1, arbitrary: fc.constantFrom("flood", "restart") },
  ),
  /** Otherwise the next step races this one. */
  waits: fc.boolean(),
});

/** A client behind a relay of its own. `caughtUp` gains each way in which it has recovered. */
async function participant(rig: Rig, channels: Record<keyof Copies, string>, caughtUp: Set<string>) {
  const relay = await relayForTest(() => rig.host.url);
  const client: Client = await connect({ url: relay.url, token: rig.host.token, pingIntervalMs: 60_000 });
  onTestFinished(() => client.close());
  const copies = {} as Copies;
  for (const [kind, uri] of Object.entries(channels)) copies[kind] = await client.subscribe(kind, uri);

  let knownHost = rig.host;
  let reducedState: unknown;
  copies.chat.onAction(() => {
    reducedState = copies.chat.state;
    if (client.status === "reconnecting" && knownHost === rig.host) caughtUp.add("replay");
  });
  copies.chat.onChange((state) => {
    if (state !== reducedState) caughtUp.add(knownHost === rig.host ? "snapshot" : "restart");
    knownHost = rig.host;
  });

  const unanswered: Promise<void>[] = [];
  const dispatch = (kind: keyof Copies, action: object) => {
    const answered = client.dispatch(channels[kind], action).catch((error) => {
      if (!(error instanceof RejectionError)) throw error;
    });
    unanswered.push(answered);
  };
  let isDeaf = false;
  const mend = () => {
    if (isDeaf) relay.cut();
    isDeaf = false;
    relay.mend();
  };
  return {
    client,
    copies,
    dispatch,
    cut: relay.cut,
    loseReplies() {
      isDeaf = true;
      relay.loseReplies();
    },
    mend,
    /** Resolves once it is connected, and has an answer to all that it has dispatched. */
    async recover() {
      mend();
      dispatch("root", { type: "root/configChanged", config: {} });
      await Promise.all(unanswered.splice(0));
    },
  };
}

test("clients that dispatch at random, drop and reconnect all end with the host's exact state", async () => {
  const rig = await puppetHost();
  const caughtUp = new Set<string>();

  const converges = fc.asyncProperty(fc.array(step, { minLength: 30, maxLength: 50 }), async (steps) => {
    let wire = await rig.connect();
    const { session, chat } = await rig.open(wire);
    const earlier = rig.turns.length;
    await wire.dispatch(chat, userTurn("Begin"));
    await vi.waitUntil(() => rig.turns.length > earlier, { timeout: 30_000, interval: 1 });
    const channels = { root: ROOT_CHANNEL, session, chat, annotations: `${session}/annotations` };
    const all = await Promise.all([0, 1, 2].map(() => participant(rig, channels, caughtUp)));
    const agent = () => rig.turns.at(-1)!;

    for (const { who, what, n, waits } of steps) {
      const one = all[who]!;
      if (what in ACTIONS) one.dispatch(...ACTIONS[what]!(one.copies, n));
      else if (what === "say") agent().say(`word${n} `);
      else if (what === "end") agent().end();
      else if (what === "askToRun") {
        const effect = { kind: "command", command: `job ${n}` };
        void agent().requestPermission({ id: randomUUID(), name: "shell", title: "Run", input: {}, effect });
      } else if (what === "flood") {
        one.cut();
        for (let count = 0; count < FLOOD.count; count++) {
          await wire.dispatch(ROOT_CHANNEL, { type: "root/configChanged", config: FLOOD });
        }
        await one.recover();
      } else if (what === "restart") {
        await rig.restart();
        wire = await rig.connect();
      } else if (what === "mend" && waits) await one.recover();
      else one[what]();
      if (waits) await wire.settled();
    }

    await Promise.all(all.map((one) => one.recover()));
    // The host may still be starting a queued turn, so both sides are read afresh until they agree.
    await expect
      .poll(async () => {
        for (const [kind, uri] of Object.entries(channels)) {
          const state = comparable(await wire.state(uri));
          for (const { copies } of all) expect(comparable(copies[kind].state)).toEqual(state);
        }
        return true;
      })
      .toBe(true);
    for (const { client } of all) client.close();
    await wire.result("disposeSession", { channel: session });
  });

  await fc.assert(converges, { seed: 5, numRuns: 25, endOnFailure: true });
  expect(caughtUp).toEqual(new Set(["replay", "snapshot", "restart"]));
});

/** AHP has no action for a session's counts of comments, or for a chat's title, which its session's `chats` carries. */
function comparable(state: any) {
  if ("lifecycle" in state) return { ...state, annotations: undefined };
  return "turns" in state ? { ...state, title: undefined } : state;
}
