// The tools for comments and artifacts, and those that a client contributes.
import { expect } from "vitest";
import { Choice } from "../../src/client/index.ts";
import { comment, FEEDBACK, feedback } from "../support/comments.ts";
import { onEveryAgent } from "../support/conformance.ts";
import { toolCalls, type TestChat } from "../support/host/index.ts";
import { script } from "../support/model/index.ts";
import { jsonIn, type Rig } from "../support/rig.ts";

const COMMENT_TOOLS = [
  "addComment",
  "listComments",
  "replyToComment",
  "deleteComments",
  "resolveComments",
  "viewUnreviewedComments",
];
const SESSION_TOOLS = [
  "list_sessions",
  "get_current_session",
  "create_session",
  "send_message",
  "get_session_context",
  "delete_session",
];

/** Has the model make the calls one after another in one turn, and returns what it got from each. */
async function callAll(rig: Rig, chat: TestChat, calls: [string, object?][], whenAsked?: () => Promise<void>) {
  const prompt = script(
    calls.map(([tool, input = {}]) => ({ tool, input })),
    { say: "Done." },
  );
  const { turn, asked } = await chat.sendAnswering(prompt, undefined, async () => {
    await whenAsked?.();
    return Choice.allowOnce;
  });
  const texts = rig.model.resultsFor(prompt).map(({ text }) => text);
  expect(texts).toHaveLength(calls.length);
  return { turn, asked, texts, results: texts.map(jsonIn) };
}

/** The session's comments, which are made to be just these. */
async function commentsOf({ client, session }: TestChat, ...initial: object[]) {
  const feed = await client.subscribe("annotations", session.state.annotations!.resource);
  const set = (annotation: object) => client.dispatch(feed.uri, { type: "annotations/set", annotation });
  for (const { id } of feed.state.annotations) {
    await client.dispatch(feed.uri, { type: "annotations/removed", annotationId: id });
  }
  for (const annotation of initial) await set(annotation);
  return { set, current: () => feed.state.annotations };
}

onEveryAgent((test) => {
  test("is offered the comment tools and the session tools, each in order", ({ chat }) => {
    const names = chat.session.state.serverTools!.map(({ name }) => name);

    for (const group of [COMMENT_TOOLS, SESSION_TOOLS]) {
      expect(names.filter((name) => group.includes(name))).toEqual(group);
    }
  });

  test("adds a comment, which stays hidden from it until accepted", async ({ rig, chat }) => {
    const { current, set } = await commentsOf(chat);
    const range = { startLineNumber: 2, startColumn: 3, endLineNumber: 4, endColumn: 5 };
    const input = { resourceUri: "file:///project/app.ts", range, text: "Is this safe?" };

    const { results, turn } = await callAll(rig, chat, [["listComments"], ["addComment", input], ["listComments"]]);

    expect(results[0]).toEqual({ comments: [] });
    expect(results[2]).toEqual({ comments: [], note: expect.stringContaining("not reviewed: 1") });
    expect(current()).toMatchObject([
      {
        origin: { session: chat.session.uri, chat: chat.uri, turnId: turn.id },
        resource: input.resourceUri,
        range: { start: { line: 1, character: 2 }, end: { line: 3, character: 4 } },
        entries: [{ text: input.text }],
        _meta: { [FEEDBACK]: { kind: "codeReview", state: "created", sessionResource: chat.session.uri } },
      },
    ]);

    const added = current()[0]!;
    await set({ ...added, ...feedback("accepted"), entries: [...added.entries, { id: "reply", text: "It is not." }] });
    const later = await callAll(rig, chat, [
      ["replyToComment", { commentId: added.id, text: "I will fix it." }],
      ["listComments"],
    ]);

    const replies = [
      { author: "user", text: "It is not." },
      { author: "agent", text: "I will fix it." },
    ];
    expect(later.results[1]).toEqual({ comments: [later.results[0].comment] });
    expect(later.results[0].comment).toMatchObject({ ...input, id: added.id, author: "agent", replies });
  });

  test("resolves, reopens and deletes comments, and spares hidden ones", async ({ rig, chat }) => {
    const { current } = await commentsOf(
      chat,
      comment("fixed", feedback("accepted")),
      comment("reopened", { resolved: true, ...feedback("resolved") }),
      comment("needless", feedback("accepted")),
      comment("hidden", feedback("created")),
    );

    const { results } = await callAll(rig, chat, [
      ["resolveComments", { commentIds: ["fixed", "unknown"] }],
      ["resolveComments", { commentIds: ["reopened"], resolved: false }],
      ["deleteComments", { commentIds: ["needless", "hidden"] }],
    ]);

    expect(results).toEqual([
      { resolved: true, updatedCommentIds: ["fixed"], notFoundCommentIds: ["unknown"] },
      { resolved: false, updatedCommentIds: ["reopened"], notFoundCommentIds: [] },
      { deletedCommentIds: ["needless"], notFoundCommentIds: ["hidden"] },
    ]);
    expect(current()).toEqual([
      comment("fixed", { resolved: true, ...feedback("resolved") }),
      comment("reopened", feedback("submitted")),
      comment("hidden", feedback("created")),
    ]);
  });

  test("is shown the unreviewed comments that the person picks", async ({ rig, chat }) => {
    const unpicked = comment("unpicked", feedback("created"));
    const { current, set } = await commentsOf(chat, comment("picked", feedback("created")), unpicked);
    const pick = () => set(comment("picked", feedback("accepted", { pendingAgentReveal: true })));

    const { asked, results } = await callAll(rig, chat, [["viewUnreviewedComments"]], pick);

    expect(asked).toMatchObject([{ toolName: "viewUnreviewedComments" }]);
    expect(results).toMatchObject([{ comments: [{ id: "picked", text: "Text of picked" }] }]);
    expect(current()).toEqual([comment("picked", feedback("accepted")), unpicked]);
  });

  test("records, lists and removes artifacts and references, but no session", async ({ rig, chat }) => {
    const report = { type: "file", label: "Report", isArtifact: true, uri: "file:///project/report.md" };
    const guide = { type: "website", label: "Guide", isArtifact: false, link: "https://example.com/guide" };
    const session = {
      type: "resource",
      label: "Child",
      isArtifact: true,
      uri: "agent-host-session://ahp-session/child",
    };
    const recorded = () => chat.session.state._meta?.["agentHost/sessionArtifacts"];

    const { texts, results } = await callAll(rig, chat, [
      ["add_artifact_or_reference", { items: [report, guide] }],
      ["add_artifact_or_reference", { items: [session] }],
      ["list_artifacts_and_references"],
    ]);

    expect(texts[1]).toContain("not artifacts");
    expect(recorded()).toMatchObject([report, guide]);
    expect(results[2].items).toEqual(recorded());

    await callAll(rig, chat, [["remove_artifact_or_reference", { id: results[2].items[1].id }]]);
    expect(recorded()).toMatchObject([report]);
  });

  test("calls a tool that a client has contributed since the chat began", async ({ rig, chat }) => {
    const { client, session } = chat;
    const { clientId } = client;
    const input = { symbol: "main", where: { files: ["a.ts"] } };
    const tools = [{ name: "usages", description: "Finds usages.", inputSchema: { type: "object" } }];
    const before = await callAll(rig, chat, [["list_client_tools"]]);
    await client.dispatch(session.uri, { type: "session/activeClientSet", activeClient: { clientId, tools } });
    async function serve() {
      const { turnId, toolCall } = await session.until(({ inputNeeded }) =>
        inputNeeded?.find((need) => need.kind === "toolClientExecution"),
      );
      const content = [{ type: "text", text: `Used twice: ${JSON.parse(toolCall.toolInput).symbol}` }];
      const result = { success: true, pastTenseMessage: "Found usages", content };
      await chat.dispatch({ type: "chat/toolCallComplete", turnId, toolCallId: toolCall.toolCallId, result });
    }

    const [{ results, turn }] = await Promise.all([
      callAll(rig, chat, [["list_client_tools"], ["call_client_tool", { name: "usages", input }]]),
      serve(),
    ]);

    expect(before.results).toEqual([{ tools: [] }]);
    expect(results).toEqual([
      { tools: [{ name: "usages", description: "Finds usages." }] },
      { result: "Used twice: main" },
    ]);
    const [, card, ...others] = toolCalls(turn);
    expect(card).toMatchObject({ toolName: "usages", contributor: { kind: "client", clientId }, success: true });
    expect([JSON.parse(card.toolInput), others]).toEqual([input, []]);
  });
});
