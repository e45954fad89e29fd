// What differs from one ACP agent to the next. The conformance suite covers the rest, on OpenCode.
import pino from "pino";
import { expect, onTestFinished, test, vi } from "vitest";
import { createAcpAgent } from "../../../src/agents/acp/agent.ts";
import { Supervisor } from "../../../src/agents/process/supervisor.ts";
import { Runtimes } from "../../../src/agents/runtimes.ts";
import { Sandbox } from "../../support/host/sandbox.ts";

/** Runs as a process of its own. It answers each method from a table, and says back every prompt. */
function scriptedAgent(answers) {
  const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
  const say = (text) => {
    const update = { sessionUpdate: "agent_message_chunk", content: { type: "text", text } };
    send({ method: "session/update", params: { sessionId: "s", update } });
  };
  const lines = process.getBuiltinModule("node:readline").createInterface({ input: process.stdin });
  lines.on("line", (line) => {
    const { id, method, params } = JSON.parse(line);
    if (method === "session/load") say("replayed");
    if (method === "session/prompt") say(params.prompt[0].text);
    if (answers[method].exit) {
      console.error(answers[method].exit);
      process.exit(3);
    }
    send({ id, ...answers[method] });
  });
}

function declare(settings) {
  const sandbox = new Sandbox();
  const log = pino({ level: "silent" });
  const supervisor = new Supervisor({ stateFolder: sandbox.data, log });
  onTestFinished(() => supervisor.close().then(() => sandbox.remove()));
  const runtimes = new Runtimes(sandbox.folder());
  const setup = { settings, runtimes, supervisor, env: sandbox.env, sharedCredentialEnv: () => ({}), log };
  const agent = createAcpAgent(setup, "mine");
  const signal = new AbortController().signal;
  const events = [];
  const credential = { token: "dummy", mcpUrl: "", env: {} };
  const context = { cwd: sandbox.folder(), tools: [], signal, credential, emit: (event) => events.push(event) };
  return { events, probe: () => agent.probe(signal), open: (start) => agent.open({ ...context, start }) };
}

function scripted(agentCapabilities, answers = {}) {
  const table = {
    initialize: { result: { protocolVersion: 1, agentCapabilities, authMethods: [{ id: "a", name: "Run `login`" }] } },
    "session/new": { result: { sessionId: "s" } },
    "session/load": { result: {} },
    "session/prompt": { result: { stopReason: "end_turn" } },
    ...answers,
  };
  return declare({ command: process.execPath, args: ["-e", `(${String(scriptedAgent)})(${JSON.stringify(table)})`] });
}

async function runTurn(agent, start, prompt) {
  const conversation = await agent.open(start);
  await conversation.send({ literal: false, images: [], ...prompt }, { level: "ask" });
  await vi.waitFor(() => expect(agent.events.at(-1).type).toMatch(/turnEnded|exited/), 30_000);
  return agent.events;
}

test.each([
  [{}, "Set agents.mine.command"],
  [{ preset: "nonesuch" }, 'no preset "nonesuch"'],
  [{ command: "x", transports: {} }, "takes no transports"],
  [{ command: "hostler-no-such-program" }, "hostler-no-such-program was not found"],
  [{ preset: "opencode" }, "hostler agents add opencode"],
])("the settings %j are refused with the cure", async (settings, message) => {
  const agent = declare(settings);
  await expect(agent.probe()).rejects.toThrow(message);
  await expect(agent.open({ kind: "new" })).rejects.toThrow(message);
});

test("models come from a session's options, grouped or not", async () => {
  const options = [{ group: "g", name: "G", options: ["a", "b"].map((value) => ({ value, name: value })) }];
  const configOptions = [{ id: "m", name: "M", category: "model", type: "select", currentValue: "b", options }];
  const { models } = await scripted({}, { "session/new": { result: { sessionId: "s", configOptions } } }).probe();
  expect(models).toMatchObject([{ id: "a" }, { id: "b", isDefault: true }]);
});

test("a signed-out agent says how to sign in", async () => {
  const agent = scripted({}, { "session/new": { error: { code: -32000, message: "Authentication required" } } });
  expect(await agent.probe()).toEqual({ models: [], signedOut: expect.stringContaining("Run `login`") });
});

test("an agent that cannot reopen a conversation has forgotten it", async () => {
  await expect(scripted({}).open({ kind: "resume", handle: "s" })).rejects.toMatchObject({ kind: "forgotten" });
});

test("history that is replayed on loading is dropped", async () => {
  const events = await runTurn(scripted({ loadSession: true }), { kind: "resume", handle: "s" }, { text: "new" });
  expect(events).toEqual([{ type: "text", text: "new" }, { type: "turnEnded" }]);
});

test("literal text cannot start with a command, and a person is told of missing host tools", async () => {
  expect(await runTurn(scripted({}), { kind: "new" }, { text: "/clear", literal: true })).toEqual([
    { type: "handle", handle: "s" },
    { type: "notice", text: expect.stringContaining("none of the host's tools") },
    { type: "text", text: "Message:\n/clear" },
    { type: "turnEnded" },
  ]);
});

test("images are refused by an agent that takes none", async () => {
  const images = [{ mediaType: "image/png", base64: "" }];
  await expect(runTurn(scripted({}), { kind: "new" }, { text: "", images })).rejects.toThrow("takes no images");
});

test("an exit in mid-turn is reported with its code and last words", async () => {
  const events = await runTurn(
    scripted({}, { "session/prompt": { exit: "no credits" } }),
    { kind: "new" },
    { text: "" },
  );
  const failure = { kind: "crashed", message: expect.stringContaining("code 3: no credits") };
  expect(events.at(-1)).toEqual({ type: "exited", failure });
});
