// Runtimes and endpoints that misbehave.
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, onTestFinished } from "vitest";
import { connect, isResumable, Meta, replyText, taskOf, turnError } from "../../src/client/index.ts";
import { BROKE_OFF } from "../../src/protocol/turns.ts";
import { partner, type Profile } from "../support/agents/index.ts";
import { onEveryAgent, unique } from "../support/conformance.ts";
import { forceResume, startFaultyRig, type FaultyRig } from "../support/faults/faulty-rig.ts";
import { stubbornCommand, survivorsOf, treeOf } from "../support/faults/processes.ts";
import { TestChat, toolCalls, writeFile } from "../support/host/index.ts";
import { onEveryAgentMeanwhile } from "../support/meanwhile.ts";
import { allText, newPrompt, script } from "../support/model/index.ts";
import type { Rig } from "../support/rig.ts";

/** Real starts have to meet it too, on a busy machine. */
const START_SECONDS = 40;

let faulty: FaultyRig;
const chats = new Map<Profile, TestChat>();

beforeAll(async () => {
  faulty = await startFaultyRig({ cancelSeconds: 1, silenceSeconds: 1 });
  return faulty.close;
});

/** The agent's chat for this file, just after a turn in which its model said `lastWords`. */
async function stage(agent: Profile) {
  const { rig } = faulty;
  const goBetween = faulty.goBetweenOf(agent);
  const chat = chats.get(agent) ?? (await rig.open(agent));
  chats.set(agent, chat);
  onTestFinished(({ task }) => {
    goBetween.fault = {};
    if (task.result?.state === "fail") chats.delete(agent);
  });
  await chat.setLevel("full");
  const lastWords = unique("words");
  expect(replyText(await chat.send(script({ say: lastWords })))).toBe(lastWords);
  return { rig, chat, goBetween, dialect: goBetween.dialect, lastWords, ...goBetween.replyWith(lastWords) };
}

/** Asks after a conversation that never was, so that the runtime itself says that it has no such thing. */
function misname<Value>(value: Value, conversation: string): Value {
  return JSON.parse(JSON.stringify(value).replaceAll(conversation, `${conversation.slice(0, -6)}000000`));
}

async function expectResumed(rig: Rig, chat: TestChat, lastWords: string) {
  const prompt = script({ say: "Back." });
  expect(replyText(await chat.send(prompt))).toBe("Back.");
  const { messages } = await rig.model.started(prompt);
  expect(messages).toContainEqual(expect.objectContaining({ role: "assistant", text: lastWords }));
}

/** Has another agent message the chat. Returns the one request that this leads to, after checking the host tools. */
async function expectDeliveredOnce(rig: Rig, chat: TestChat) {
  const sender = await rig.open(partner, { folder: chat.folder });
  const message = script({ tool: "get_current_session" }, { say: "Received." });
  const turnCount = chat.state.turns.length;

  await rig.call(sender, "send_message", { session: chat.uri, message, notify: false });

  expect(replyText(await chat.answered(message))).toBe("Received.");
  expect(chat.state.turns).toHaveLength(turnCount + 1);
  expect(rig.model.resultsFor(message)[0]!.text).toContain(chat.session.uri);
  const request = await rig.model.started(message);
  expect(allText(request).split(message)).toHaveLength(2);
  return request;
}

onEveryAgent((test) => {
  test("drops repeated events, and history that is replayed on a resume", async ({ agent }) => {
    const { rig, chat, goBetween, dialect, events: history } = await stage(agent);
    const resumesBefore = goBetween.resumeCount;
    const turnCount = chat.state.turns.length;
    goBetween.fault.fromHost = (message, relay) => {
      if (dialect.isResume(message, relay.args)) relay.toHost(...history);
      return [message];
    };
    for (const say of ["One.", "Two.", "Three."]) {
      await forceResume(chat);
      await chat.send(script({ say }));
    }
    expect(goBetween.resumeCount).toBe(resumesBefore + 3);
    goBetween.fault = { fromRuntime: (message) => Array(dialect.isAnonymousDelta?.(message) ? 1 : 4).fill(message) };
    const [title, counted] = [unique("child"), join(chat.folder, unique("counted"))];
    const input = { title, prompt: "Hello.", provider: "demo", notify: false };
    const prompt = script({ say: "abc", tool: "create_session", input }, agent.command(`mkdir ${counted}`), {
      say: "def",
    });

    const turn = await chat.send(prompt);
    await chat.send(script({ say: "Last." }));

    expect(chat.state.turns.slice(turnCount).map(replyText)).toEqual(["One.", "Two.", "Three.", "abc\n\ndef", "Last."]);
    expect(toolCalls(turn)).toMatchObject([{ toolName: "create_session", success: true }, { success: true }]);
    expect(turn.usage).toMatchObject({ inputTokens: 300, outputTokens: 30 });
    expect((await rig.host.sessions()).filter((session) => session.title === title)).toHaveLength(1);
    expect(rig.model.resultsFor(prompt)).toHaveLength(2);
  });

  test("leaves a quiet turn alone, and ends one whose end is never reported", async ({ agent }) => {
    const { rig, chat, goBetween, dialect } = await stage(agent);
    const gate = unique("gate");
    goBetween.fault = { fromRuntime: (message) => (dialect.isTurnEnd(message) ? [] : [message]) };
    const turnId = await chat.start(script({ say: "Working.", hold: gate }));
    const next = script(() => {
      goBetween.fault = {};
      return { say: "Next." };
    });
    await chat.queue(next);

    await rig.model.held(gate);
    await chat.feed.until(({ activity }) => activity?.includes("Quiet"));
    expect(chat.state.activeTurn?.id).toBe(turnId);
    rig.model.release(gate);

    const turns = [await chat.ended(turnId), await chat.answered(next)];
    expect(turns.map((turn) => [turn.state, replyText(turn)])).toEqual([
      ["complete", "Working."],
      ["complete", "Next."],
    ]);
    expect(chat.state.activity).toBeUndefined();
  });

  test("stores a turn that nobody sent as its own, under the earlier cause", async ({ agent, instead }) => {
    const { chat, goBetween, dialect, events, conversation, relay } = await stage(agent);
    const turnCount = chat.state.turns.length;
    const replies = () => chat.state.turns.slice(turnCount).map(replyText);
    if (!dialect.unaskedTurn) {
      instead("absent");
      // Words that come between turns belong to none. The refusal of a request shows that they have been read.
      relay.toHost(...events, { jsonrpc: "2.0", id: "sync", method: "unknown" });
      await expect.poll(() => goBetween.journal.some(({ message }) => message.id === "sync")).toBe(true);
      await chat.send(script({ say: "Next." }));
      expect(replies()).toEqual(["Next."]);
      return;
    }

    const stop = join(chat.folder, unique("stop"));
    const work =
      dialect.unaskedTurn === "background" ? agent.background!(`until [ -e ${stop} ]; do sleep 0.1; done`) : [];
    const sent = await chat.send(script(work, { say: "Started." }));
    if (dialect.unaskedTurn === "background") writeFile(stop, "");
    else relay.toRuntime(dialect.unaskedTurn(conversation));

    const unasked = await chat.feed.until(({ turns }) => turns[turnCount + 1]);
    expect(unasked).toMatchObject({ state: "complete", message: { _meta: { [Meta.sender]: { kind: "runtime" } } } });
    expect(taskOf(unasked)).toBe(taskOf(sent));
    await chat.send(script({ say: "Next." }));
    expect(replies()).toEqual(["Started.", "ok", "Next."]);
  });

  test("is killed when it ignores cancel and SIGTERM, and then resumes", async ({ agent }) => {
    const { rig, chat, dialect, lastWords, relay } = await stage(agent);
    const [gate, otherWords] = [unique("gate"), unique("other")];
    const other = await rig.open(agent, { folder: chat.folder });
    await other.send(script({ say: otherWords }));
    const otherTurnId = await other.start(script({ hold: gate }));
    const command = stubbornCommand(chat.folder);
    await chat.start(script(agent.command(command.line), { hold: "never" }));
    const [commandPid] = await Promise.all([command.started(), rig.model.held(gate)]);
    const tree = [...treeOf(relay.pid), commandPid];
    relay.hang();

    expect((await chat.cancel()).state).toBe("cancelled");

    await expect.poll(() => survivorsOf(tree), { interval: 250 }).toEqual([]);
    rig.model.release(gate);
    const error = turnError(await other.ended(otherTurnId));
    expect(error?.message).toEqual(dialect.sharesProcess ? expect.stringContaining("another chat hung") : undefined);
    await expectResumed(rig, other, otherWords);
    await other.disposeSession();
    await expectResumed(rig, chat, lastWords);
  });

  test("resumes a conversation that its process has forgotten, and delivers once", async ({ agent, instead }) => {
    const { rig, chat, goBetween, dialect, lastWords, conversation } = await stage(agent);
    const resumesBefore = goBetween.resumeCount;
    if (!dialect.namesConversation) {
      instead("absent");
      await forceResume(chat);
    }
    goBetween.fault.fromHost = (message) => {
      const isFirstTry = goBetween.resumeCount === resumesBefore && /script\w{12}/.test(JSON.stringify(message));
      return [isFirstTry ? misname(message, conversation) : message];
    };

    const { messages } = await expectDeliveredOnce(rig, chat);

    expect(goBetween.resumeCount).toBe(resumesBefore + 1);
    expect(messages).toContainEqual(expect.objectContaining({ role: "assistant", text: lastWords }));
  });

  test("is retold a conversation that it cannot resume, and gets the message once", async ({ agent }) => {
    const { rig, chat, goBetween, dialect, lastWords, conversation } = await stage(agent);
    goBetween.fault = {
      args: (args) => misname(args, conversation),
      fromHost: (message, { args }) => [dialect.isResume(message, args) ? misname(message, conversation) : message],
    };
    await forceResume(chat);

    const request = await expectDeliveredOnce(rig, chat);

    expect(newPrompt(request)).toContain(`Assistant: ${lastWords}`);
  });

  test("fails a turn with the exit code and stderr, and withdraws its confirmation", async ({ agent }) => {
    const { rig, chat, lastWords, relay } = await stage(agent);
    await chat.setLevel("ask");
    const path = join(chat.folder, unique("unwritten"));
    const cli = rig.host.spawn(["send", "--wait", chat.uri, script(agent.write(path, "Text.\n"))]);
    onTestFinished(() => void cli.child.kill());
    const { id: turnId } = await chat.feed.until(({ activeTurn }) => activeTurn);
    await chat.confirmation();

    relay.crash("no credits\n", 1);

    const turn = await chat.ended(turnId);
    const cause = expect.stringMatching(/exited with code 1: .*no credits/s);
    expect(turnError(turn)).toMatchObject({ errorType: "crashed", message: cause });
    expect(toolCalls(turn)).toMatchObject([{ status: "cancelled" }]);
    expect(await cli.finished).toMatchObject({ code: 1, stderr: cause });
    await chat.session.until(({ inputNeeded }) => !inputNeeded?.length);
    await expectResumed(rig, chat, lastWords);
    expect(existsSync(path)).toBe(false);
  });

  test("leaves out of its reply a start that broke off and was asked for again", async ({ agent }) => {
    const { rig, chat } = await stage(agent);
    const [gate, retry] = [unique("gate"), unique("retry")];
    const broken = { say: "The answer is", hold: gate, breaksOff: true };
    const turnId = await chat.start(script(broken, { hold: retry }, { say: "It is 42." }));
    await chat.feed.until(({ activeTurn }) => activeTurn && replyText(activeTurn) === broken.say);

    rig.model.release(gate);
    await chat.feed.until(
      ({ activity, activeTurn }) => activity?.startsWith("Waiting") || activeTurn!.responseParts[1],
    );
    rig.model.release(retry);

    const turn = await chat.ended(turnId);
    expect(replyText(turn)).toBe("It is 42.");
    expect(turn.responseParts.map(({ content }) => content)).toEqual([broken.say, BROKE_OFF, "It is 42."]);
  });

  test("goes on with a conversation whose transcript is damaged", async ({ agent }) => {
    const { rig, chat, goBetween, dialect, lastWords } = await stage(agent);
    const damaging = <Value>(passed: Value): Value => {
      const { stdout } = spawnSync("grep", ["-rl", "--include=*.jsonl", lastWords, rig.host.sandbox.home]);
      for (const path of String(stdout).match(/.+/g) ?? []) writeFile(path, "\0\0{{{\n");
      return passed;
    };
    goBetween.fault = {
      args: damaging,
      fromHost: (message, { args }) => [dialect.isResume(message, args) ? damaging(message) : message],
    };
    await forceResume(chat);
    const prompt = script({ say: "Back." });

    const turn = await chat.send(prompt);

    expect([turnError(turn), replyText(turn)]).toEqual([undefined, "Back."]);
    expect(allText(await rig.model.started(prompt))).toContain(lastWords);
  });

  test("gives up on a 401, and says how to sign in", async ({ agent }) => {
    const { rig, chat } = await stage(agent);
    const prompt = script({ status: 401 });

    const turn = await chat.send(prompt);

    const cure = expect.stringMatching(/sign in/i);
    expect(turnError(turn)).toMatchObject({ errorType: "signedOut", message: cure });
    expect(rig.model.requestsFor(prompt).length).toBeLessThanOrEqual(3);
  });

  test("shows a 429 as waiting, with the time, and can be cancelled", async ({ agent, instead }) => {
    const { rig, chat, dialect, lastWords } = await stage(agent);
    if (!dialect.reportsRetryDelay) instead("absent");

    await chat.start(script({ status: 429, retryAfterSeconds: 50 }));

    const activity = await chat.feed.until(({ activeTurn, activity, turns }) => {
      if (!activeTurn) throw new Error(`The turn did not wait: ${JSON.stringify(turns.at(-1))}`);
      return activity?.startsWith("Waiting") && activity;
    });
    expect(activity).toMatch(dialect.reportsRetryDelay ? /^Waiting \d+ s, until \d\d:\d\d:\d\d/ : /^Waiting to try/);
    expect((await chat.cancel()).state).toBe("cancelled");
    await expectResumed(rig, chat, lastWords);
  });
});

onEveryAgentMeanwhile(
  "fails at the deadline when a resume is never answered, and a retry runs the prompt once",
  () => startFaultyRig({ startSeconds: START_SECONDS }),
  async ({ rig, goBetweenOf }, agent) => {
    const goBetween = goBetweenOf(agent);
    const chat = await rig.open(agent);
    const firstWords = unique("first");
    expect(replyText(await chat.send(script({ say: firstWords })))).toBe(firstWords);
    const { url, token } = rig.host;
    const secondClient = await connect({ url, token, reconnect: false, pingIntervalMs: 60_000 });
    const watcher = await TestChat.attach(secondClient, chat.uri);
    goBetween.fault.fromHost = (message, { args }) => (goBetween.dialect.isResume(message, args) ? [] : [message]);
    await forceResume(chat);
    const prompt = script({ say: "At last." });

    const failed = await chat.send(prompt);

    expect(await watcher.ended(failed.id).finally(() => secondClient.close())).toEqual(failed);
    expect(turnError(failed)?.message).toContain(`did not answer within ${START_SECONDS} seconds`);
    expect([goBetween.resumeCount, failed.message.text, isResumable(failed)]).toEqual([1, prompt, true]);

    goBetween.fault = {};
    await chat.dispatch({ type: "chat/turnResume", turnId: failed.id });
    expect(replyText(await chat.ended(failed.id))).toBe("At last.");
    const texts = rig.model.requests.map(allText).filter((text) => text.includes(prompt));
    expect(texts.map((text) => text.split(prompt).length - 1)).toEqual([1]);
    expect(texts[0]).toContain(firstWords);
  },
);
