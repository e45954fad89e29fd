// What list_sessions and get_current_session say of a session.
import { expect, test } from "vitest";
import { scriptedHost } from "../support/host/scripted-host.ts";

const linksIn = ({ data }) => data.sessions.map(({ openLink }) => openLink);

test("a session is in progress while only a peer chat runs", async () => {
  const host = await scriptedHost();
  const [chat, main] = await host.begin("Coordinate");
  await main.call("create_chat", { prompt: "Side job", notify: false });
  const peer = await host.turn("Side job");
  main.end();
  await chat.feed.until(({ turns }) => turns.length === 1);

  const { data: own } = await peer.call("get_current_session", {});
  expect(own.status).toBe("inProgress");
  expect(linksIn(await peer.call("list_sessions", { status: ["inProgress"] }))).toEqual([own.openLink]);
  expect(linksIn(await peer.call("list_sessions", { status: ["idle"] }))).toEqual([]);
});

test("a repository's path finds the children that work in its worktrees", async () => {
  const host = await scriptedHost();
  const folder = host.sandbox.project({ "a.txt": "a\n" });
  const [, parent] = await host.begin("Coordinate", { folder });
  const child = await host.spawn(parent, "Job", { worktree: true });
  const [, stranger] = await host.begin("Elsewhere");

  const found = linksIn(await stranger.call("list_sessions", { workspace: folder }));
  expect(found).toHaveLength(2);
  expect(found).toContain(child.link);
  expect(linksIn(await stranger.call("list_sessions", { workspace: child.context.cwd }))).toEqual([child.link]);
});

test("a row stays under 10 KB, however its chats are titled", async () => {
  const host = await scriptedHost();
  const [, turn] = await host.begin("Coordinate");
  // In JSON each of these takes six bytes.
  const title = "\u0001".repeat(200);
  for (let count = 0; count < 13; count++) await turn.call("create_chat", { prompt: "Job", title, notify: false });

  const { text, data } = await turn.call("get_current_session", {});
  expect(Buffer.byteLength(text)).toBeLessThan(10_000);
  expect(data.chats.length + data.olderChats).toBe(14);
});
