// The tours of the host tools: a hosted agent's, and an outside agent's over MCP.
import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";
import { Client as McpClient, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { answer, approve, isConfirmation, isQuestion, prompt } from "../../../src/client/index.ts";
import { queueMessage, replyText, userMessage } from "../../../src/client/index.ts";
import { readAnswer, type ToolAnswer } from "../../../test/support/scripted-agent.ts";
import { openSession } from "../../load/clients.ts";
import { AGENT, promptFor } from "../../load/host-process.ts";
import { run } from "../hosts.ts";
import { editFiles, sourceFiles } from "../inputs.ts";
import { timing, type Tour, type World } from "./world.ts";

type Call = (name: string, input?: object) => Promise<ToolAnswer>;

const TERMS = { allowDelegation: true };
const RANGE = { startLineNumber: 1, startColumn: 1, endLineNumber: 1, endColumn: 2 };

export const throughAgent: Tour = async (world, note) => {
  const { client, prose, size, sandbox } = world;
  const project = await newProject(world);
  const { session, chat } = await openSession(client, project);
  agreeToAll(world, session);
  const call: Call = async (name, input = {}) => {
    // It is queued, since the host starts a turn of its own after a move.
    const text = promptFor({ calls: [[name, input]], tellsResults: true }, prose.uuid());
    await queueMessage(client, chat.uri, userMessage(text, { terms: TERMS }));
    const turn = await chat.until(({ turns }) => turns.findLast(({ message }) => message.text === text));
    assert.equal(turn.state, "complete", JSON.stringify(turn.responseParts.at(-1)));
    const { ms, ...result } = JSON.parse(replyText(turn));
    note(`\`${name}\``, ms);
    return readAnswer(result);
  };
  await useCommonTools(world, call);

  const comment = () => ({ resourceUri: "src/0/0.txt", range: RANGE, text: prose.words(10) });
  await prompt(
    client,
    chat,
    promptFor({ calls: Array.from({ length: size.comments }, () => ["addComment", comment()]) }),
  );
  await call("addComment", comment());
  await call("viewUnreviewedComments");
  const commentIds = (await call("listComments")).data.comments.map(({ id }) => id).slice(0, 5);
  await call("replyToComment", { commentId: commentIds[0], text: prose.words(10) });
  await call("resolveComments", { commentIds });
  await call("deleteComments", { commentIds });

  await call("add_artifact_or_reference", {
    items: [{ type: "file", label: "File", isArtifact: true, uri: "file:///a" }],
  });
  const [artifact] = Object.values<{ id: string }[]>((await call("list_artifacts_and_references")).data)[0]!;
  await call("remove_artifact_or_reference", { id: artifact!.id });

  const tools = Array.from({ length: size.clientTools }, (_, at) => ({
    name: `tool${at}`,
    description: prose.words(20),
  }));
  await client.dispatch(session.uri, {
    type: "session/activeClientSet",
    activeClient: { clientId: client.clientId, tools },
  });
  await call("list_client_tools");
  const { resultId } = (await call("call_client_tool", { name: "tool0" })).data;
  await call("read_client_result", { resultId, offset: 1000 });

  await call("ask_user", { question: prose.words(10) });
  await call("isolate_session");
  await call("set_workspace", { workspaceFolder: sandbox.home });
  for (const subscription of [chat, session]) subscription.close();
};

export const throughMcp: Tour = async (world, note) => {
  const { client, host } = world;
  const terms = { name: "bench", folder: await newProject(world), level: "full", terms: TERMS } as const;
  const admission = await client.request("x-hostler/admitCaller", terms);
  const session = await client.subscribe("session", admission.session);
  agreeToAll(world, session);
  const mcp = new McpClient({ name: "bench", version: "1.0.0" });
  const requestInit = { headers: { authorization: `Bearer ${admission.token}` } };
  await mcp.connect(
    new StreamableHTTPClientTransport(new URL("/mcp", host.address.url.replace(/^ws/, "http")), { requestInit }),
  );
  const call: Call = async (name, input = {}) => {
    const { content, isError } = await timing(note)(`\`${name}\``, () => mcp.callTool({ name, arguments: input }));
    assert.ok(!isError, content[0].text);
    return readAnswer({ ok: true, text: content[0].text.replace(/\nUnread messages.*$/, "") });
  };
  try {
    await useCommonTools(world, call);
    await call("read_messages");
  } finally {
    session.close();
    await mcp.close();
  }
};

/** One that nobody has edited, so that a merge into it goes through. */
async function newProject({ sandbox, prose, size }: World): Promise<string> {
  const project = sandbox.project(sourceFiles(prose, size.files));
  for (const setting of [
    ["user.name", "Bench"],
    ["user.email", "bench@example.invalid"],
  ]) {
    await run(sandbox, "git", ["config", ...setting], project);
  }
  return project;
}

async function useCommonTools({ client, prose, size, subject }: World, call: Call): Promise<void> {
  await call("get_current_session");
  await call("list_models", { provider: AGENT });
  // No session is that old, so it reads them all.
  await call("list_sessions", { createdBefore: "2000-01-01T00:00:00Z" });
  await call("get_session_context", { session: subject.session.uri, detail: "full" });
  await call("search_sessions", { query: prose.words(2), everywhere: true });

  const work = () => ({ prompt: prose.words(size.promptWords), provider: AGENT, notify: false });
  const { link: child } = await call("create_session", work());
  await call("wait_for", { chats: [child] });
  const { session } = await client.request("x-hostler/resolveTarget", { target: child });
  const opened = await client.subscribe("session", session);
  editFiles(fileURLToPath(opened.state.workingDirectories![0]!), prose, size.editedFiles);
  opened.close();
  await call("get_changes", { session: child, diff: true });
  await call("merge_session", { session: child });

  const { link: peer } = await call("create_chat", { ...work(), session: child });
  await call("rename_chat", { chat: peer, title: prose.words(3) });
  await call("send_message", { session: child, message: promptFor({ beatMs: 60_000 }), notify: false });
  await call("cancel_work", { chat: child });
  await call("archive_chat", { chat: peer });
  await call("delete_session", { session: child });
}

/** Plays a person who allows everything at once, and a client whose tools answer at length. */
function agreeToAll({ client, prose, size }: World, session): void {
  session.onAction(({ type, request: need }) => {
    if (type !== "session/inputNeededSet") return;
    if (isConfirmation(need)) return approve(client, need);
    if (isQuestion(need)) {
      return answer(client, need, { question: { state: "submitted", value: { kind: "text", value: "Yes" } } });
    }
    const content = [{ type: "text", text: prose.words(20 * size.promptWords) }];
    const { turnId, toolCall } = need;
    const result = { success: true, pastTenseMessage: "Ran it", content };
    return client.dispatch(need.chat, {
      type: "chat/toolCallComplete",
      turnId,
      toolCallId: toolCall.toolCallId,
      result,
    });
  });
}
