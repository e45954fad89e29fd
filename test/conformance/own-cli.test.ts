// Conversations go between the host and each agent's own CLI, in both directions.
import { appendFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { replyText } from "../../src/client/index.ts";
import { onEveryAgent, unique } from "../support/conformance.ts";
import { toolCalls } from "../support/host/index.ts";
import { allText, findTool, type ModelRequest, script } from "../support/model/index.ts";
import { runOwnCli } from "../support/own-cli.ts";
import type { Rig } from "../support/rig.ts";

async function json(rig: Rig, ...args: string[]) {
  const { code, stdout, stderr } = await rig.host.run([...args, "--json"]);
  expect(code, stderr).toBe(0);
  return JSON.parse(stdout);
}

/** A prompt, and the request in which the model gets it. */
function overheard(say: string) {
  const heard: ModelRequest[] = [];
  return { heard, prompt: script((request) => (heard.push(request), { say })) };
}

onEveryAgent((test) => {
  test("imports a conversation from its own CLI, and goes on with it", async ({ agent, rig, instead }) => {
    const folder = rig.host.sandbox.project();
    const importing = ["import", folder, "--agent", agent.id];
    if (!agent.ownCli.isImportable) {
      instead("refused");
      return expect(await rig.host.run(importing)).toMatchObject({
        code: 1,
        stderr: expect.stringMatching(/cannot import/),
      });
    }
    const [first, second] = [unique("first"), unique("second")];
    const steps = [
      agent.command("echo from-the-shell"),
      agent.command("exit 3"),
      agent.write(join(folder, "a.txt"), "A\n"),
    ];
    const prompt = script(...steps, { think: "Weighing it.", say: first });
    await runOwnCli(rig, agent, folder, prompt);

    const [{ session, file, ...result }] = await json(rig, ...importing);
    expect(result).toMatchObject({ title: prompt, addedTurns: 1, problems: [] });
    const chat = await rig.host.chat(session);
    const [turn] = chat.state.turns;
    expect([chat.folder, turn.message.text, replyText(turn), turn.state]).toEqual([folder, prompt, first, "complete"]);
    expect(turn.responseParts).toContainEqual(expect.objectContaining({ kind: "reasoning", content: "Weighing it." }));
    expect(toolCalls(turn)).toMatchObject([
      {
        toolInput: "echo from-the-shell",
        success: true,
        content: [{ text: expect.stringContaining("from-the-shell") }],
      },
      { toolInput: "exit 3", success: false },
      { invocationMessage: expect.stringContaining("a.txt"), success: true },
    ]);
    expect(await json(rig, ...importing)).toEqual([]);

    // It goes on in the CLI, which then dies in mid-line.
    const { args } = await json(rig, "resume-command", session);
    await runOwnCli(rig, agent, folder, script({ say: second }), args.slice(1));
    appendFileSync(file, '{"type":"from-the-future"}\n{"type":"assistant","mess');
    const original = readFileSync(file);
    expect(await json(rig, ...importing)).toMatchObject([
      {
        session,
        addedTurns: 1,
        problems: [expect.stringContaining("from-the-future"), expect.stringContaining("cut off")],
      },
    ]);
    await expect.poll(() => chat.state.turns.map(replyText)).toEqual([first, second]);

    const here = overheard("Here.");
    expect(replyText(await chat.send(here.prompt, { model: agent.models[0].id }))).toBe("Here.");
    expect(allText(here.heard[0])).toContain(first);
    expect(allText(here.heard[0])).toContain(second);
    expect(findTool(here.heard[0], "create_session")).toBeDefined();
    expect(readFileSync(file).equals(original)).toBe(true);
    // The conversation that the host has just begun is not one more to import.
    expect(await json(rig, ...importing, "--list")).toMatchObject([{ file, state: "imported" }]);
  });

  test("says how to go on with a chat in its own CLI", async ({ agent, rig }) => {
    const chat = await rig.open(agent);
    const [here, there] = [unique("here"), overheard(unique("there"))];
    expect((await rig.host.run(["resume-command", chat.uri])).stderr).toContain("Send it a message first");
    await chat.send(script({ say: here }));

    const { command, folder, args } = await json(rig, "resume-command", chat.uri);
    expect(command).toBe(`cd ${chat.folder} && ${args.join(" ")}`);
    await runOwnCli(rig, agent, folder, there.prompt, args.slice(1));
    expect(allText(there.heard[0])).toContain(here);

    const back = overheard("Back.");
    await chat.send(back.prompt);
    expect(allText(back.heard[0])).toContain(there.prompt);
    expect(await json(rig, "import", folder, "--list")).toEqual([]);
  });

  test("shows the turns that were added in its own CLI, once, before the next message", async ({ agent, rig }) => {
    const chat = await rig.open(agent);
    const [there, later] = [unique("there"), unique("later")];
    await chat.send(script({ say: "One." }));
    const { folder, args } = await json(rig, "resume-command", chat.uri);
    const prompt = script(agent.command("echo from-the-shell"), { think: "Weighing it.", say: there });
    await runOwnCli(rig, agent, folder, prompt, args.slice(1));
    const { total } = await json(rig, "usage");

    // A client opens it, and it is then handed over again.
    await rig.host.client.request("subscribe", { channel: chat.uri });
    const added = await chat.answered(prompt);
    expect([replyText(added), added.state]).toEqual([there, "complete"]);
    expect(added.responseParts).toContainEqual(expect.objectContaining({ kind: "reasoning", content: "Weighing it." }));
    expect(toolCalls(added)).toMatchObject([{ toolInput: "echo from-the-shell", success: true }]);
    expect((await json(rig, "usage")).total).toEqual(total);
    expect(await rig.host.run(["tree", chat.uri])).toMatchObject({ code: 0 });
    await json(rig, "resume-command", chat.uri);
    await runOwnCli(rig, agent, folder, script({ say: later }), args.slice(1));

    const back = await chat.send(script({ say: "Four." }));
    expect(chat.state.turns.map(replyText)).toEqual(["One.", there, later, "Four."]);
    expect(back.responseParts.map(({ kind }) => kind)).toEqual(["markdown"]);
    expect(JSON.stringify(await json(rig, "search", there))).toContain(added.id);

    const fork = await chat.createPeer({ kind: "fork", chat: chat.uri, turnId: added.id });
    const forked = overheard("Forked.");
    await fork.send(forked.prompt);
    expect(allText(forked.heard[0])).toContain(there);
    expect(allText(forked.heard[0])).not.toContain(later);

    // The same for a peer chat, whose conversation is a copy, and for a message that is queued.
    const peer = await json(rig, "resume-command", fork.uri);
    await runOwnCli(rig, agent, folder, script({ say: "Aside." }), peer.args.slice(1));
    const queued = script({ say: "Queued." });
    await fork.queue(queued);
    await fork.answered(queued);
    expect(fork.state.turns.map(replyText)).toEqual(["One.", there, "Forked.", "Aside.", "Queued."]);
  });

  test("imports the turns that were added in its own CLI", async ({ agent, rig, instead }) => {
    const chat = await rig.open(agent);
    await chat.send(script({ say: "Here." }));
    const { folder, args } = await json(rig, "resume-command", chat.uri);
    const importing = ["import", folder, "--agent", agent.id];
    if (!agent.ownCli.isImportable) {
      instead("refused");
      return expect((await rig.host.run(importing)).stderr).toContain("cannot import");
    }
    expect(await json(rig, ...importing)).toEqual([]);

    await runOwnCli(rig, agent, folder, script({ say: "There." }), args.slice(1));
    expect(await json(rig, ...importing)).toMatchObject([{ session: chat.session.uri, addedTurns: 1, problems: [] }]);
    await expect.poll(() => chat.state.turns.map(replyText)).toEqual(["Here.", "There."]);
    expect(await json(rig, ...importing)).toEqual([]);
  });
});
