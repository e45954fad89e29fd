// What goes into one turn, and what comes out of it.
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect } from "vitest";
import { EFFORT_KEY, isResumable, Meta, replyText, turnError, type Spending } from "../../src/client/index.ts";
import { onEveryAgent, unique } from "../support/conformance.ts";
import { toolCalls, writeFile } from "../support/host/index.ts";
import { allText, findTool, imagesIn, newPrompt, script, streamedText } from "../support/model/index.ts";

const redSquarePng =
  "iVBORw0KGgoAAAANSUhEUgAAAAgAAAAICAIAAABLbSncAAAAEklEQVR4nGP4z8CAFWEXHbQSACj/P8Fu7N9hAAAAAElFTkSuQmCC";

onEveryAgent((test) => {
  test("streams a reply as it is written", async ({ rig, chat }) => {
    const gate = unique("gate");

    const turnId = await chat.start(script({ stream: 40, hold: gate }));
    await chat.feed.until(({ activeTurn }) => activeTurn && replyText(activeTurn).includes("w20 "));
    rig.model.release(gate);

    const turn = await chat.ended(turnId);
    expect(turn.state).toBe("complete");
    expect(replyText(turn).trim()).toBe(streamedText(40).trim());
  });

  test("runs a message that was typed as a draft first", async ({ rig, agent }) => {
    const chat = await rig.open(agent);
    const text = script({ say: "Ready." });

    await chat.dispatch({ type: "chat/draftChanged", draft: { text, origin: { kind: "user" } } });

    expect(replyText(await chat.send(text))).toBe("Ready.");
  });

  test("shows reasoning apart from the reply", async ({ chat }) => {
    const turn = await chat.send(script({ think: "Let me see.", say: "Forty-two." }));

    expect(turn.responseParts).toMatchObject([
      { kind: "reasoning", content: "Let me see." },
      { kind: "markdown", content: "Forty-two." },
    ]);
  });

  test("takes a message with NUL, a line separator and half of a surrogate pair", async ({ rig, chat }) => {
    const prompt = script();
    const text = `a\0b\u2028c\ud83d ${prompt}`;

    expect(await chat.send(text)).toMatchObject({ state: "complete", message: { text } });
    expect(allText(await rig.model.started(prompt))).toContain("a\0b\u2028c\ufffd");
  });

  test("remembers earlier turns", async ({ rig, chat }) => {
    const [question, answer] = [unique("question"), unique("answer")];
    await chat.send(`${question} ${script({ say: answer })}`);

    const prompt = script();
    await chat.send(prompt);

    expect((await rig.model.started(prompt)).messages).toEqual(
      expect.arrayContaining([
        expect.objectContaining({ role: "user", text: expect.stringContaining(question) }),
        expect.objectContaining({ role: "assistant", text: answer }),
      ]),
    );
  });

  test("shows the runtime's own tool calls with their output", async ({ agent, rig, chat }) => {
    const prompt = script(agent.command("echo sum-$((40 + 2))"), { say: "Done." });

    const turn = await chat.send(prompt);

    expect(turn.responseParts.map(({ kind }) => kind)).toEqual(["toolCall", "markdown"]);
    expect(toolCalls(turn)).toMatchObject([
      { status: "completed", success: true, content: [{ text: expect.stringContaining("sum-42") }] },
    ]);
    expect(rig.model.resultsFor(prompt)[0]!.text).toContain("sum-42");
  });

  test("changes model between turns", async ({ agent, rig, chat }) => {
    for (const { id, wire } of agent.models.toReversed()) {
      const prompt = script();
      const turn = await chat.send(prompt, { model: id });

      expect(turn.message.model?.id).toBe(id);
      expect(rig.model.requestsFor(prompt)).toMatchObject([{ model: wire }]);
    }
  });

  test("changes reasoning effort between turns", async ({ agent, rig, chat, instead }) => {
    const offered = (await rig.modelsOf(agent)).filter(({ id }) => agent.models.some((model) => model.id === id));
    const withEfforts = offered.find(({ configSchema }) => configSchema?.properties[EFFORT_KEY]);
    if (!withEfforts) {
      instead("absent");
      const prompt = script();
      await chat.send(prompt, { effort: "high" });
      expect(rig.model.requestsFor(prompt)).toMatchObject([{ effort: undefined }]);
      return;
    }

    for (const effort of ["low", "high"]) {
      const prompt = script();
      await chat.send(prompt, { model: withEfforts.id, effort });

      expect(rig.model.requestsFor(prompt)).toMatchObject([{ effort }]);
    }
  });

  test("passes an image to the model", async ({ rig, chat }) => {
    const prompt = script();
    const image = { type: "embeddedResource", label: "red.png", contentType: "image/png", data: redSquarePng } as const;

    await chat.send(prompt, { attachments: [image] });

    expect(imagesIn(await rig.model.started(prompt))).toEqual([{ mediaType: "image/png", base64: redSquarePng }]);
  });

  test("passes file attachments to the model", async ({ rig, chat }) => {
    const [prompt, pasted, path] = [script(), unique("pasted"), join(chat.folder, "attached.txt")];
    writeFile(path, "Attached.\n");

    await chat.send(prompt, {
      attachments: [
        { type: "resource", label: "attached.txt", uri: pathToFileURL(path).href },
        { type: "embeddedResource", label: "paste.txt", contentType: "text/plain", data: btoa(pasted) },
      ],
    });

    const received = newPrompt(await rig.model.started(prompt));
    expect(received).toContain(path);
    expect(received).toContain(pasted);
  });

  test("asks the person a question", async ({ agent, rig, chat, instead }) => {
    if (!agent.ask) instead("host");
    const [question, options] = ["Which colour?", ["Teal", "Amber"]];
    const prompt = script(agent.ask?.(question, options) ?? { tool: "ask_user", input: { question, options } });

    const turnId = await chat.start(prompt);
    expect((await chat.question()).questions).toMatchObject([{ message: question }]);
    await chat.session.until(({ inputNeeded }) => inputNeeded?.some(({ kind }) => kind === "chatInput"));
    await chat.answer("Amber");

    expect((await chat.ended(turnId)).state).toBe("complete");
    expect(rig.model.resultsFor(prompt)[0]!.text).toContain("Amber");
  });

  test("counts the tokens of every request in a turn", async ({ chat }) => {
    const spent = () => (chat.session.state._meta?.[Meta.spending] as Spending | undefined)?.tokens ?? 0;
    const before = spent();

    const turn = await chat.send(
      script(
        { tool: "get_current_session", usage: { input: 300, output: 20 } },
        { say: "Done.", usage: { input: 500, output: 7 } },
      ),
    );

    expect(turn.usage).toMatchObject({ inputTokens: 800, outputTokens: 27 });
    await expect.poll(spent).toBe(before + 827);
  });

  test("reports what a turn cost", async ({ agent, chat, instead }) => {
    const costOfTurn = async () => (await chat.send(script())).usage?._meta?.[Meta.costUsd] as number | undefined;

    const [first, second] = [await costOfTurn(), await costOfTurn()];

    expect(chat.session.state._meta?.[Meta.spending]).toMatchObject({ costUnknown: !agent.native.cost });
    if (agent.native.cost) {
      expect(first).toBeGreaterThan(0);
      expect(second).toBeCloseTo(first!, 8);
    } else {
      instead("absent");
      expect([first, second]).toEqual([undefined, undefined]);
    }
  });

  test("resumes a failed turn", async ({ chat }) => {
    let isRepaired = false;
    const failed = await chat.send(script(() => (isRepaired ? { say: "Recovered." } : { status: 400 })));
    expect(turnError(failed)?.message).toContain("Scripted failure 400");
    expect(isResumable(failed)).toBe(true);

    isRepaired = true;
    await chat.dispatch({ type: "chat/turnResume", turnId: failed.id });

    const resumed = await chat.ended(failed.id);
    expect(resumed.state).toBe("complete");
    expect(replyText(resumed)).toBe("Recovered.");
  });

  test("shows a subagent as a chat of its own", async ({ agent, rig, chat, instead }) => {
    if (!agent.subagent) {
      instead("absent");
      const prompt = script();
      await chat.send(prompt);
      const request = await rig.model.started(prompt);
      expect(request.tools.filter(({ name }) => /^(task|agent|spawn_agent)$/i.test(name))).toEqual([]);
      expect(findTool(request, "create_session")).toBeDefined();
      return;
    }
    const finding = unique("finding");
    const prompt = script(agent.subagent(script({ say: finding })), { say: "Done." });

    const turn = await chat.send(prompt);

    const { resource } = await chat.session.until(({ chats }) => chats.find(({ origin }) => origin?.kind === "tool"));
    const subagent = await rig.host.chat(resource);
    expect(subagent.state).toMatchObject({ interactivity: "read-only", origin: { chat: chat.uri } });
    expect(replyText(await subagent.feed.until(({ turns }) => turns[0]))).toBe(finding);
    expect(replyText(turn)).toBe("Done.");
    expect(allText(rig.model.requestsFor(prompt).at(-1)!)).toContain(finding);
  });

  test("shows a command that runs on in the background", async ({ agent, rig, chat: shared, instead }) => {
    if (!agent.background) {
      instead("absent");
      await shared.send(script(agent.command("true")));
      expect(shared.state.backgroundWork ?? []).toEqual([]);
      return;
    }
    // A runtime may answer the end of the command with a turn of its own, so the chat is not shared.
    const chat = await rig.open(agent);

    await chat.start(script(agent.background("until [ -e stop ]; do sleep 0.1; done"), { say: "Started." }));

    const work = await chat.feed.until(({ backgroundWork }) => backgroundWork?.[0]);
    expect(work).toMatchObject({ kind: "shell", command: expect.stringContaining("until [ -e stop ]") });
    writeFile(join(chat.folder, "stop"), "");
    await chat.feed.until(({ backgroundWork }) => !backgroundWork?.length);
  });
});
