import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { build } from "esbuild";
import { describe, expect, onTestFinished, test } from "vitest";
import {
  chatUri,
  connect,
  ConnectionError,
  createSession,
  ErrorCode,
  prompt,
  queueMessage,
  RejectionError,
  replyText,
  startTurn,
  taskOf,
  userMessage,
} from "../../src/client/index.ts";
import { hostForTest } from "../support/host/index.ts";
import { relayForTest } from "../support/host/relay.ts";

const root = join(import.meta.dirname, "../..");
const retitle = (title) => ({ type: "session/titleChanged", title });
const runNode = (args, env) => promisify(execFile)(process.execPath, args, { env });

const statusOf = (client, wanted) => new Promise((resolve) => client.onStatus((now) => now === wanted && resolve()));

/** A host, a chat on it, and a second client that reaches it through a relay. */
async function behindRelay(options = {}) {
  const host = await hostForTest();
  const chat = await host.openChat();
  const relay = await relayForTest(() => host.url);
  const client = await connect({ url: relay.url, token: host.token, ...options });
  onTestFinished(() => client.close());
  return { host, chat, relay, client };
}

describe("on a sound link", () => {
  test("a prompt resolves with its turn, and the live state equals a fresh snapshot", async () => {
    const { client } = await hostForTest();
    const { chat } = await createSession(client, { provider: "demo" });
    const streamed = [];
    chat.onAction(({ type }) => streamed.push(type));

    const turn = await prompt(client, chat, "hello");

    expect(turn.state).toBe("complete");
    expect(replyText(turn)).toMatch(/script/i);
    expect(streamed).toEqual(expect.arrayContaining(["chat/turnStarted", "chat/delta", "chat/turnComplete"]));
    expect((await client.request("x-hostler/task", { target: chat.uri })).id).toBe(taskOf(turn));
    expect((await client.subscribe("chat", chat.uri)).state).toEqual(chat.state);
  });

  test("subscriptions to one channel, opened in mid-stream or closed, leave one another alone", async () => {
    const host = await hostForTest();
    const chat = await host.openChat();
    const turnId = await chat.start("hello");
    await chat.feed.until(({ activeTurn, turns }) => turns[0] ?? replyText(activeTurn));
    const [late, closed] = await Promise.all([1, 2].map(() => host.client.subscribe("chat", chat.uri)));
    const never = closed.until(() => false);
    closed.close();

    await expect(never).rejects.toThrow(/is closed/);
    const turn = await chat.ended(turnId);
    expect(await late.until(({ turns }) => turns[0])).toEqual(turn);
  });

  test("`until` gives up when its signal aborts or its predicate throws", async () => {
    const { session, client } = await (await hostForTest()).openChat();
    const abort = new AbortController();
    const aborted = session.until(() => false, { signal: abort.signal });
    abort.abort(new Error("enough"));
    await expect(aborted).rejects.toThrow("enough");

    const thrown = expect(session.until(({ title }) => title === "x" && JSON.parse(title))).rejects.toThrow(
      SyntaxError,
    );
    await client.dispatch(session.uri, retitle("x"));
    await thrown;
  });

  test("a dispatch is echoed or rejected with no subscription, and fails for a missing channel", async () => {
    const { chat, client } = await behindRelay();
    await client.dispatch(chat.session.uri, retitle("Renamed"));
    await chat.session.until(({ title }) => title === "Renamed");

    const cancel = { type: "chat/turnCancelled", turnId: "none", duration: 0 };
    await expect(client.dispatch(chat.uri, cancel)).rejects.toThrow(RejectionError);
    await expect(client.dispatch(chatUri(randomUUID()), cancel)).rejects.toMatchObject({
      code: ErrorCode.sessionNotFound,
    });
  });

  test.each([
    [20, "A message's text is at most 5 MB"],
    [40, "The host takes at most 32 MB"],
  ])("a prompt of %i MB is refused, and the link stays up", async (megabytes, reason) => {
    const { client } = await hostForTest();
    const { chat } = await createSession(client, { provider: "demo" });
    const statuses = [];
    client.onStatus((status) => statuses.push(status));

    await expect(prompt(client, chat, "x".repeat(megabytes * 1024 * 1024))).rejects.toThrow(reason);
    expect(await prompt(client, chat, "hello")).toMatchObject({ state: "complete" });
    expect(statuses).toEqual([]);
  });

  test("notifications need no subscription of the caller's own", async () => {
    const { chat, client } = await behindRelay();
    const added = new Promise((resolve) => client.onNotification("root/sessionAdded", resolve));
    await client.request("listSessions");
    await chat.send("hello");
    expect((await added).summary.resource).toBe(chat.session.uri);
  });

  test("a wrong token, a wrong URL and a stopped host each say so", async () => {
    const host = await hostForTest();
    const { url, token } = host;
    await expect(connect({ url, token: "wrong" })).rejects.toMatchObject({ name: "ConnectionError", status: 403 });
    await expect(connect({ url: "localhost:1", token })).rejects.toThrow(/must look like ws:/);
    const relay = await relayForTest(() => url);
    relay.cut();
    await expect(connect({ url: relay.url, token })).rejects.toThrow(/Cannot reach a host/);
  });
});

describe("when the link is lost", () => {
  test("a subscription catches up by replay, hearing each action once", async () => {
    const { chat, relay, client } = await behindRelay();
    const feed = await client.subscribe("chat", chat.uri);
    const heard = [];
    feed.onAction(({ type }) => heard.push(type));

    relay.cut();
    await chat.send("hello");
    relay.mend();

    await feed.until(({ turns }) => turns.length === 1);
    expect(feed.state.turns).toEqual(chat.state.turns);
    expect(heard.filter((type) => /turn/.test(type))).toEqual(["chat/turnStarted", "chat/turnComplete"]);
  });

  test("what is asked meanwhile waits, and what was under way rejects", async () => {
    const { chat, relay, client } = await behindRelay();
    relay.loseReplies();
    const underWay = client.request("listSessions");
    relay.cut();
    await expect(underWay).rejects.toThrow(ConnectionError);
    expect(client.status).toBe("reconnecting");

    const renamed = ["first", "second"].map((title) => client.dispatch(chat.session.uri, retitle(title)));
    const session = client.subscribe("session", chat.session.uri);
    relay.mend();

    await Promise.all(renamed);
    expect((await session).state.title).toBe("second");
  });

  test("after a restart it starts afresh, and messages whose echoes were lost run once", async () => {
    const { host, chat, relay, client } = await behindRelay();
    const feed = await client.subscribe("chat", chat.uri);
    relay.loseReplies();
    const sent = [
      startTurn(client, chat.uri, userMessage("hello one")),
      queueMessage(client, chat.uri, userMessage("hello two")),
    ];
    await chat.answered("hello two");

    relay.cut();
    await host.kill();
    await host.restart();
    relay.mend();

    await Promise.all(sent);
    await prompt(client, feed, "hello three");
    expect(feed.state.turns.map(({ message }) => message.text)).toEqual(["hello one", "hello two", "hello three"]);
  });

  test("a subscription to a session that was deleted meanwhile ends", async () => {
    const { chat, relay, client } = await behindRelay();
    const feed = await client.subscribe("chat", chat.uri);
    relay.cut();
    await chat.disposeSession();
    relay.mend();
    await expect(feed.until(() => false)).rejects.toMatchObject({ code: ErrorCode.sessionNotFound });
  });

  test("pings find a link that has gone silent", async () => {
    const { chat, relay, client } = await behindRelay({ pingIntervalMs: 250 });
    const session = await client.subscribe("session", chat.session.uri);
    relay.loseReplies();
    await chat.client.dispatch(session.uri, retitle("Unheard"));
    expect(await session.until(({ title }) => title)).toBe("Unheard");
  });

  test.each([false, { giveUpAfterMs: 1 }])("with reconnect %j it closes, and nothing hangs", async (reconnect) => {
    const { chat, relay, client } = await behindRelay({ reconnect });
    const feed = await client.subscribe("chat", chat.uri);
    relay.loseReplies();
    const waits = Promise.allSettled([feed.until(() => false), client.dispatch(chat.session.uri, retitle("x"))]);
    relay.cut();

    expect((await waits).map(({ reason }) => reason?.name)).toEqual(["ConnectionError", "ConnectionError"]);
    expect(client.status).toBe("closed");
    await expect(client.subscribe("chat", chat.uri)).rejects.toThrow(ConnectionError);
  });

  test("a token that is no longer taken ends the retries", async () => {
    const { host, client } = await behindRelay();
    const closed = statusOf(client, "closed");
    await host.kill();
    host.env.HOSTLER_TOKEN = "another-token-altogether";
    await host.restart();
    await closed;
    await expect(client.request("ping")).rejects.toMatchObject({ status: 403 });
  });
});

describe("the example in docs/library.md", () => {
  const example = /```js\n(.*?)```/s.exec(readFileSync(join(root, "docs/library.md"), "utf8"))[1];

  async function runExample(host, library, flags = []) {
    const code = example.replace("hostler/client", pathToFileURL(library).href);
    const env = { HOSTLER_URL: host.url, HOSTLER_TOKEN: host.token };
    return (await runNode([...flags, "--input-type=module", "--eval", code], env)).stdout;
  }

  test("runs on the built library, and lets the process end", async () => {
    const library = join(process.env.HOSTLER_TEST_BUILD, "client.js");
    expect(await runExample(await hostForTest(), library)).toMatch(/^complete .*script/is);
  });

  test("runs on a browser's WebSocket, with nothing of Node's bundled", async () => {
    const host = await hostForTest();
    const outfile = join(host.sandbox.folder(), "client.mjs");
    const entryPoints = [join(root, "src/client/index.ts")];
    await build({ entryPoints, outfile, bundle: true, platform: "browser", format: "esm" });
    const flags = globalThis.WebSocket ? [] : ["--experimental-websocket"];
    expect(await runExample(host, outfile, flags)).toMatch(/^complete .*script/is);
  });
});
