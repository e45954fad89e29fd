// Waits, notices, limits and ceilings, as the agents' models see them.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { expect, test as testOnce } from "vitest";
import { Choice, Meta, replyText, taskOf, turnError } from "../../src/client/index.ts";
import { profile as claude } from "../support/agents/claude.ts";
import { partner, profiles } from "../support/agents/index.ts";
import { onEveryAgent, rigForTest, unique } from "../support/conformance.ts";
import { stubbornCommand, survivorsOf, treeOf } from "../support/faults/processes.ts";
import type { TestChat } from "../support/host/index.ts";
import { onEveryAgentMeanwhile } from "../support/meanwhile.ts";
import { newPrompt, newResults, script, type ModelRequest } from "../support/model/index.ts";
import { jsonIn, Rig } from "../support/rig.ts";

/** Runtimes give up on an MCP tool after 60 seconds, unless told otherwise. */
const LONG_WAIT_MS = 63_000;

const childOn = ({ id, models } = partner) => ({ provider: id, model: models[0].id });

const linksIn = (text: string): string[] => text.match(/agent-host-session:\/\/[\w/?=-]+/g) ?? [];

/** The lines that tell of a child's end, in all that the model has been sent as prompts. */
function noticesAbout(title: string, { messages }: ModelRequest): string[] {
  const prompts = messages.flatMap(({ role, text }) => (role === "user" ? text.split("\n") : []));
  return prompts.filter((line) => line.includes(`chat "${title}" (`));
}

/** A request that holds the whole conversation, once all that was queued has run. */
async function nextRequest(rig: Rig, chat: TestChat): Promise<ModelRequest> {
  const prompt = script();
  await chat.queue(prompt);
  await chat.answered(prompt);
  return rig.model.started(prompt);
}

onEveryAgent((test) => {
  test("waits for three children, gets each outcome, and is not told again", async ({ rig, chat }) => {
    const gate = unique("gate");
    const children = [{ say: "Forty-two." }, { think: "No report." }, { status: 400 }].map((ending) => ({
      ...childOn(),
      title: unique("child"),
      prompt: script({ hold: gate }, ending),
    }));
    let chats: string[] | undefined;
    const wait = (request: ModelRequest) => {
      chats ??= newResults(request).flatMap(({ text }) => linksIn(text));
      return { tool: "wait_for", input: { chats } };
    };
    const tools = children.map((input) => ({ tool: "create_session", input }));
    const prompt = script({ tools }, wait, wait, { say: "Done." });

    const turnId = await chat.start(prompt);
    const phase = async () => (await chat.client.request("x-hostler/task", { target: chat.uri })).chats[0]!.phase;
    await expect.poll(phase).toBe("waiting");
    rig.model.release(gate);
    await chat.ended(turnId);

    const [first, second] = rig.model.resultsFor(prompt).slice(-2);
    const { reason, results } = jsonIn(first!.text);
    expect(reason).toBe("finished");
    expect(children.map(({ title }) => results.find((result: any) => result.title === title))).toMatchObject([
      { outcome: "completed", text: "Forty-two." },
      { outcome: "completed", text: "" },
      { outcome: "failed", error: expect.stringContaining("400") },
    ]);
    expect(jsonIn(second!.text)).toEqual(jsonIn(first!.text));
    const request = await nextRequest(rig, chat);
    expect(children.flatMap(({ title }) => noticesAbout(title, request))).toEqual([]);
  });

  test("gets one notice of each child's end, after its own turn", async ({ rig, chat }) => {
    const [gate, finding] = [unique("gate"), unique("finding")];
    const [good, bad] = [{ say: finding }, { status: 400 }].map((ending) => ({
      ...childOn(),
      title: unique("child"),
      prompt: script(ending),
    }));
    const tools = [good, bad].map((input) => ({ tool: "create_session", input }));

    const turnId = await chat.start(script({ tools }, { hold: gate }, { say: "Carried on." }));
    await chat.feed.until(({ queuedMessages }) => queuedMessages?.length === 2);
    rig.model.release(gate);

    const turn = await chat.ended(turnId);
    const notice = await chat.answered(finding);
    expect([replyText(turn), taskOf(notice)]).toEqual(["Carried on.", taskOf(turn)]);
    const told = rig.model.requests.map(newPrompt).filter((text) => text.includes(finding));
    expect(told).toEqual([expect.stringMatching(new RegExp(`not from the user.*${bad!.title}`, "s"))]);
    const request = await nextRequest(rig, chat);
    expect(noticesAbout(good!.title, request)).toEqual([expect.stringContaining("has finished")]);
    expect(noticesAbout(bad!.title, request)).toEqual([expect.stringContaining("has failed")]);
  });

  test("is stopped in a ring of messages, with the limit and the path", async ({ rig, chat }) => {
    const first = await rig.open(partner, { folder: chat.folder });
    const ring = [first, await rig.open(partner, { folder: chat.folder }), chat];
    const hops = [script()];
    for (let hop = 9; hop > 0; hop--) {
      const input = { session: ring[hop % 3]!.uri, message: hops[0], notify: false };
      hops.unshift(script({ tool: "send_message", input }, { say: "Passed on." }));
    }

    const turn = await first.send(hops[0]!, { terms: { limits: { visits: 2 } } });
    await chat.answered(hops[5]!);

    const refusal = rig.model.resultsFor(hops[5]!)[0]!.text;
    expect(refusal).toMatch(/2 of 2 visits.*Path: (.+ → ){6}.*hostler extend/s);
    expect(hops.map((hop) => rig.model.requestsFor(hop).length > 0).lastIndexOf(true)).toBe(5);
    expect(first.session.state._meta?.[Meta.limit]).toMatchObject({ limit: "visits" });
    const task = () => chat.client.request("x-hostler/task", { target: taskOf(turn)! });
    await expect.poll(task).toMatchObject({ quiet: true, used: { messages: 5 } });
  });

  test("is stopped by a cap on tokens while it calls tools without end", async ({ rig, chat }) => {
    // They differ, since a runtime may notice a call that is only repeated.
    const calls = Array.from({ length: 200 }, (_, round) => ({ tool: "rename_chat", input: { title: `${round}` } }));
    const prompt = script(calls);

    const turn = await chat.send(prompt, { terms: { limits: { tokens: 300 } } });

    expect(turnError(turn)).toMatchObject({ errorType: "limit", message: expect.stringContaining("of 300 tokens") });
    await nextRequest(rig, chat);
    // Three requests reach the cap. A runtime may report each only after the calls that it asked for.
    expect(rig.model.requestsFor(prompt).length).toBeLessThan(20);
  });

  test("needs the person, or a grant, to reach above its own level", async ({ rig, chat }) => {
    const existing = await rig.open(partner, { folder: chat.folder });
    await chat.setLevel("read-only");
    const [byChild, byExisting] = [join(chat.folder, unique("child")), join(chat.folder, unique("existing"))];
    const writing = (path: string) => script(partner.write(path, "Written.\n"), { say: "Wrote it." });
    const calls = [
      [
        "create_session",
        { ...childOn(), permissionLevel: "full", worktree: false, prompt: writing(byChild), wait: true },
        byChild,
      ],
      ["send_message", { session: existing.uri, message: writing(byExisting), wait: true }, byExisting],
    ] as const;

    for (const [tool, input, path] of calls) {
      const options = { terms: { allowDelegation: true }, choice: Choice.deny };
      const denied = await rig.call(chat, tool, input, options);
      expect(JSON.stringify(denied.asked)).toContain("is above this chat's");
      expect([denied.text, existsSync(path)]).toEqual([expect.stringContaining("The user denied"), false]);

      const granted = await rig.call(chat, tool, input, { terms: { grantLevel: "full" } });
      expect(granted).toMatchObject({ asked: [], json: { results: [{ text: "Wrote it." }] } });
      expect(readFileSync(path, "utf8")).toBe("Written.\n");
    }
  });

  test("is held to the level of the parent that created it", async ({ agent, rig }) => {
    const parent = await rig.open(partner, { level: "read-only" });
    const path = join(parent.folder, "unwritten.txt");
    const prompt = script(agent.write(path, "Written.\n"), { say: "Could not." });
    const input = { ...childOn(agent), prompt, wait: true };

    const result = await rig.call(parent, "create_session", input, { terms: { allowDelegation: true } });

    expect(result).toMatchObject({ asked: [], json: { results: [{ text: "Could not." }] } });
    expect(rig.model.resultsFor(prompt)[0]!.text).toContain("read-only");
    expect(existsSync(path)).toBe(false);
  });
});

testOnce("kill -9 in a fan-out of five leaves no process, and the parent hears of each child once", async () => {
  const rig = await rigForTest({});
  const before = await rig.open(claude, { folder: rig.host.sandbox.folder() });
  const commands = profiles.map(() => stubbornCommand(before.folder));
  const finished = { ...childOn(), title: "Quick", prompt: script({ say: "Done in time." }) };
  const cutOff = profiles.map((agent, index) => ({
    ...childOn(agent),
    title: `Slow on ${agent.id}`,
    prompt: script(agent.command(commands[index]!.line), { hold: "never" }),
  }));
  const tools = [finished, ...cutOff].map((input) => ({ tool: "create_session", input }));
  await before.start(script({ tools }, { hold: "never" }));
  const commandPids = await Promise.all(commands.map(({ started }) => started()));
  await before.feed.until(({ queuedMessages }) => queuedMessages?.length);
  const tree = [...treeOf(rig.host.process.child.pid!), ...commandPids];

  await rig.host.kill();
  await expect.poll(() => survivorsOf(tree), { interval: 250 }).toEqual([]);
  await rig.host.restart();
  const task = () => rig.host.client.request("x-hostler/task", { target: before.uri });
  await expect.poll(task).toMatchObject({ quiet: true });
  await rig.host.kill();
  await rig.host.restart();

  const request = await nextRequest(rig, await rig.host.chat(before.uri));
  expect(noticesAbout(finished.title, request)).toEqual([expect.stringContaining("has finished")]);
  for (const { title, prompt } of cutOff) {
    expect(noticesAbout(title, request)).toEqual([expect.stringContaining("was interrupted")]);
    expect(rig.model.requests.filter((each) => newPrompt(each).includes(prompt))).toHaveLength(1);
  }
});

onEveryAgentMeanwhile(
  "waits for a child for more than a minute",
  () => Rig.start(),
  async (rig, agent) => {
    const gate = unique("gate");
    const input = { ...childOn(), prompt: script({ hold: gate }, { say: "Worth the wait." }), wait: true };
    const calling = rig.call(await rig.open(agent), "create_session", input);

    await Promise.race([calling, rig.model.held(gate).then(() => delay(LONG_WAIT_MS))]);
    rig.model.release(gate);

    expect((await calling).json).toMatchObject({
      reason: "finished",
      results: [{ outcome: "completed", text: "Worth the wait." }],
    });
  },
);
