// Further endpoints, named in the settings.
import { expect } from "vitest";
import { replyText, turnError } from "../../src/client/index.ts";
import { onEveryAgent, rigForTest, unique } from "../support/conformance.ts";
import { allText, script } from "../support/model/index.ts";
import { addTransport, type Setup } from "../support/rig.ts";

onEveryAgent((test) => {
  test("sends each turn to the endpoint that was picked, with that endpoint's key", async ({ agent, instead }) => {
    if (!agent.transport("http://127.0.0.1", ["twin"])) {
      instead("refused");
      const refusing = await rigForTest({
        agents: [agent],
        adjust({ settings, modelUrl }) {
          settings.agents[agent.id]!.transports = { east: { baseUrl: modelUrl, models: ["twin"] } };
        },
      });
      const turn = await (await refusing.host.openChat({ agent: agent.id })).send(script());
      expect(turnError(turn)?.message).toContain("takes no transports");
      expect(refusing.model.requests).toEqual([]);
      return;
    }
    let settings!: Setup["settings"];
    const rig = await rigForTest({
      agents: [agent],
      adjust(setup) {
        ({ settings } = setup);
        Object.assign(setup.env, { EAST_KEY: "key-of-east", WEST_KEY: "key-of-west" });
        addTransport(setup, agent, "east", ["twin"], "EAST_KEY");
        addTransport(setup, agent, "west", ["twin"], "WEST_KEY");
        addTransport(setup, agent, "keyless", ["small"]);
        addTransport(setup, agent, "locked", ["large"], "UNSET_KEY");
      },
    });
    expect((await rig.modelsOf(agent)).filter(({ name }) => name === "twin")).toMatchObject([
      { id: "@provider=east:twin", provider: agent.id, _meta: { modelGroupId: "east" } },
      { id: "@provider=west:twin", provider: agent.id, _meta: { modelGroupId: "west" } },
    ]);
    const chat = await rig.open(agent);
    async function requestOn(model: string, say = "Hello.") {
      const prompt = script({ say });
      expect(turnError(await chat.send(prompt, { model }))).toBeUndefined();
      return rig.model.started(prompt);
    }

    const firstWords = unique("first");
    const { key: ownKey } = await requestOn(agent.models[0].id, firstWords);
    for (const name of ["east", "west"]) {
      const request = await requestOn(`@provider=${name}:twin`);
      expect(request).toMatchObject({
        path: expect.stringContaining(`/${name}/`),
        model: "twin",
        key: `key-of-${name}`,
      });
      expect(JSON.stringify(request.headers)).not.toContain(ownKey);
      expect(allText(request)).toContain(firstWords);
    }

    // Of two transports with the model, the caller's wins, and the child keeps it.
    const prompt = script();
    const input = { prompt, model: "twin", notify: false };
    await rig.call(chat, "create_session", input, { model: "@provider=west:twin" });
    expect(await rig.model.started(prompt)).toMatchObject({ model: "twin", key: "key-of-west" });

    const keyless = await requestOn("@provider=keyless:small");
    expect(keyless).toMatchObject({ path: expect.stringContaining("/keyless/"), model: "small" });
    expect(JSON.stringify(keyless.headers)).not.toMatch(new RegExp(`${ownKey}|key-of-`));

    const ambiguous = await rig.call(chat, "create_session", input, { model: "@provider=keyless:small" });
    expect(ambiguous).toMatchObject({ ok: false, text: expect.stringMatching(/east:twin.*west:twin/s) });

    // An edit of the settings reaches the next turn, and spares one that is running.
    const gate = unique("gate");
    const running = await chat.start(script({ hold: gate }, { say: "Spared." }), { model: "@provider=east:twin" });
    await rig.model.held(gate);
    settings.agents[agent.id]!.transports!.east = agent.transport(`${rig.model.url}/moved`, ["twin"])!;
    rig.host.sandbox.writeSettings(settings);
    await rig.host.run(["status"]); // the host reads the file before a command
    rig.model.release(gate);
    expect(replyText(await chat.ended(running))).toBe("Spared.");
    const moved = await requestOn("@provider=east:twin");
    expect(moved.path).toContain("/moved/");
    expect(moved.messages).toContainEqual(expect.objectContaining({ role: "assistant", text: "Spared." }));

    const locked = await chat.send(script(), { model: "@provider=locked:large" });
    expect(turnError(locked)?.message).toContain("UNSET_KEY");
    expect(rig.model.requests.filter(({ path }) => path.includes("/locked/"))).toEqual([]);

    // A running turn outlives even its agent's removal, and keeps its tools.
    const lastGate = unique("gate");
    const last = script({ hold: lastGate }, { tool: "get_current_session" });
    const lastId = await chat.start(last, { model: "@provider=east:twin" });
    await rig.model.held(lastGate);
    settings.agents[agent.id]!.enabled = false;
    rig.host.sandbox.writeSettings(settings);
    await rig.host.run(["status"]);
    rig.model.release(lastGate);
    await chat.ended(lastId);
    expect(rig.model.resultsFor(last)[0]!.text).toContain(chat.session.uri.split("/").at(-1));
  });
});
