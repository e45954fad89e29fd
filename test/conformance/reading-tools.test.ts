// The host tools that only look.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect } from "vitest";
import { Choice } from "../../src/client/index.ts";
import { onEveryAgent, unique } from "../support/conformance.ts";
import type { TestChat } from "../support/host/index.ts";
import { findTool, script, streamedText } from "../support/model/index.ts";
import type { Rig } from "../support/rig.ts";

const RESULT_LIMIT_BYTES = 10_000;

/** A listed session that has never started a runtime. */
async function titledSession(rig: Rig, folder: string, title = unique("title")): Promise<TestChat> {
  const chat = await rig.host.openChat({ folder });
  await chat.client.dispatch(chat.session.uri, { type: "session/titleChanged", title });
  return chat;
}

async function listed(rig: Rig, chat: TestChat, filters: object): Promise<string[]> {
  const { json } = await rig.call(chat, "list_sessions", { workspace: chat.folder, ...filters });
  return json.sessions.map(({ session }: any) => session).sort();
}

const urisOf = (...chats: TestChat[]) => chats.map(({ session }) => session.uri).sort();

onEveryAgent((test) => {
  test("is offered the host tools, and can call them, on each of its models", async ({ agent, rig, chat }) => {
    const advertised = chat.session.state.serverTools!.map(({ name }) => name);
    expect(advertised).toEqual(
      expect.arrayContaining([
        "create_session",
        "create_chat",
        "send_message",
        "delete_session",
        "archive_chat",
        "rename_chat",
        "list_sessions",
        "get_current_session",
        "get_session_context",
        "search_sessions",
        "list_models",
      ]),
    );

    for (const { id: model } of agent.models.toReversed()) {
      const { turn, json } = await rig.call(chat, "get_current_session", {}, { model });

      const request = await rig.model.started(turn.message.text);
      expect(advertised.filter((name) => !findTool(request, name))).toEqual([]);
      expect(findTool(request, "create_session")!.schema.required).toEqual(["prompt"]);
      expect(json).toMatchObject({
        session: chat.session.uri,
        openLink: expect.stringMatching(/^agent-host-session:/),
        workingDirectory: expect.stringContaining(chat.folder),
      });
    }
  });

  test("gets the cause of a bad call as a failed result", async ({ rig, chat }) => {
    const missing = await rig.call(chat, "get_session_context", { session: "ahp-session:/no-such-session" });
    const malformed = await rig.call(chat, "list_sessions", { createdAfter: "last week" });

    expect(missing).toMatchObject({ ok: false, text: expect.stringContaining("no-such-session") });
    expect(malformed).toMatchObject({ ok: false, text: expect.stringContaining("createdAfter") });
  });

  test("lists sessions by workspace, or looks one up by its link", async ({ rig, chat }) => {
    const neighbour = await titledSession(rig, chat.folder);
    const stranger = await titledSession(rig, rig.host.sandbox.project());

    expect(await listed(rig, chat, {})).toEqual(urisOf(chat, neighbour));
    expect(await listed(rig, chat, { workspace: pathToFileURL(stranger.folder).href })).toEqual(urisOf(stranger));

    const { openLink } = (await rig.call(chat, "get_current_session")).json;
    const { json } = await rig.call(chat, "list_sessions", { session: openLink, status: ["archived"] });
    expect(json.sessions).toMatchObject([
      { session: chat.session.uri, workingDirectory: expect.stringContaining(chat.folder) },
    ]);
  });

  test("lists sessions by status, read state and age", async ({ rig, chat }) => {
    const [idle, archived] = [await titledSession(rig, chat.folder), await titledSession(rig, chat.folder)];
    await chat.client.dispatch(idle.session.uri, { type: "session/isReadChanged", isRead: true });
    await chat.client.dispatch(archived.session.uri, { type: "session/isArchivedChanged", isArchived: true });
    const [past, future] = ["2001-01-01T00:00:00Z", "2999-01-01T00:00:00Z"];
    const cases: [object, TestChat[]][] = [
      [{}, [chat, idle]],
      [{ includeArchived: true }, [chat, idle, archived]],
      [{ status: ["archived"] }, [archived]],
      [{ status: ["inProgress"] }, [chat]],
      [{ status: ["inProgress", "archived"] }, [chat, archived]],
      [{ unread: true }, [chat]],
      [{ createdAfter: past }, [chat, idle]],
      [{ createdAfter: future }, []],
      [{ createdBefore: past }, []],
      [{ createdBefore: future }, [chat, idle]],
    ];

    for (const [filters, expected] of cases) {
      expect(await listed(rig, chat, filters), JSON.stringify(filters)).toEqual(urisOf(...expected));
    }
  });

  test("lists sessions with changes, or with a pull request", async ({ agent, rig, chat }) => {
    await titledSession(rig, chat.folder);
    const gh = join(rig.host.sandbox.folder(), "gh");
    writeFileSync(gh, "#!/bin/sh\necho https://github.com/example/project/pull/7\n", { mode: 0o755 });
    expect(await listed(rig, chat, { withChanges: true })).toEqual([]);

    await chat.send(script(agent.write(join(chat.folder, "change.txt"), "text\n")));
    expect(await listed(rig, chat, { withChanges: true })).toEqual(urisOf(chat));
    expect(await listed(rig, chat, { withPullRequest: true })).toEqual([]);

    await chat.send(script(agent.command(`${gh} pr create`)));
    expect(await listed(rig, chat, { withPullRequest: true })).toEqual(urisOf(chat));
  });

  test("lists many sessions in pages of under 10 KB", async ({ rig, chat }) => {
    const others = await Promise.all(
      Array.from({ length: 30 }, () => titledSession(rig, chat.folder, "é".repeat(190))),
    );

    const pages: string[][] = [];
    let cursor: string | undefined;
    do {
      const { text, json } = await rig.call(chat, "list_sessions", { workspace: chat.folder, cursor });
      expect(Buffer.byteLength(text)).toBeLessThan(RESULT_LIMIT_BYTES);
      pages.push(json.sessions.map(({ session }: any) => session));
      cursor = json.nextCursor;
    } while (cursor);

    expect(pages.length).toBeGreaterThan(1);
    expect(pages.flat().sort()).toEqual(urisOf(chat, ...others));
  });

  test("reads a conversation at each level of detail", async ({ rig, chat }) => {
    const [reply, workspace] = [streamedText(100).trim(), chat.folder];
    const { message } = await chat.send(script({ tool: "list_sessions", input: { workspace } }, { say: reply }));
    const { openLink } = (await rig.call(chat, "get_current_session")).json;
    async function earlierTurn(detail?: string) {
      const { json } = await rig.call(chat, "get_session_context", { session: openLink, detail });
      return json.transcript.find(({ user }: any) => user === message.text);
    }

    const summary = await earlierTurn();
    expect(summary).toMatchObject({ state: "complete", assistant: expect.stringContaining("w0 w1") });
    expect(summary.assistant.length).toBeLessThanOrEqual(140);
    expect(summary.toolCalls).toBeUndefined();
    expect(await earlierTurn("summary")).toEqual(summary);

    const digest = await earlierTurn("digest");
    expect(digest.assistant).toBe(reply);
    expect(JSON.stringify(digest.toolCalls)).toContain("list_sessions");
    expect(JSON.stringify(digest.toolCalls)).not.toContain(workspace);
    expect(JSON.stringify((await earlierTurn("full")).toolCalls)).toContain(workspace);

    const latest = await rig.call(chat, "get_session_context", { session: chat.uri, transcriptLimit: 1 });
    expect(latest.json).toMatchObject({ transcript: [{ user: latest.turn.message.text }], truncated: true });
  });

  test("searches its own project freely, and others only with the person's word", async ({ rig, chat }) => {
    const word = unique("heron");
    const { id: turnId } = await chat.send(script({ say: `The ${word} is in 数据库.` }));
    const stranger = await titledSession(rig, rig.host.sandbox.project(), `${word} 数据`);
    const query = `${word} 数据`;

    const near = await rig.call(chat, "search_sessions", { query });
    expect(near.asked).toEqual([]);
    expect(near.json.hits).toMatchObject([{ turnId, excerpts: { reply: `The ${word} is in 数据库.` } }]);

    const refused = await rig.call(chat, "search_sessions", { query, everywhere: true }, { choice: Choice.deny });
    expect(refused).toMatchObject({ ok: false, json: undefined });

    const far = await rig.call(chat, "search_sessions", { query, workspace: stranger.folder });
    expect(far.asked).toHaveLength(1);
    expect(far.json.hits).toMatchObject([{ title: query, project: stranger.folder }]);
  });

  test("reads a long reply in pages of under 10 KB", async ({ rig, chat }) => {
    const reply = '"日本語" '.repeat(2000).trim();
    const { id: responseTurnId } = await chat.send(script({ say: reply }));

    let read = "";
    let responseOffset: number | undefined = 0;
    while (responseOffset !== undefined) {
      const input = { session: chat.uri, responseTurnId, responseOffset };
      const { text, json } = await rig.call(chat, "get_session_context", input);
      expect(Buffer.byteLength(text)).toBeLessThan(RESULT_LIMIT_BYTES);
      read += json.response;
      responseOffset = json.nextResponseOffset;
    }

    expect(read).toBe(reply);
    const whole = await rig.call(chat, "get_session_context", {
      session: chat.uri,
      detail: "full",
      transcriptLimit: 50,
    });
    expect(Buffer.byteLength(whole.text)).toBeLessThan(RESULT_LIMIT_BYTES);
    expect(whole.json.truncated).toBe(true);
  });
});
