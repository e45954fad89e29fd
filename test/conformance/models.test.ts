// Which agent and endpoint a model's name leads to.
import { expect } from "vitest";
import { replyText } from "../../src/client/index.ts";
import { profiles, type Profile } from "../support/agents/index.ts";
import { onEveryAgent, rigForTest } from "../support/conformance.ts";
import { script } from "../support/model/index.ts";
import { addTransport, type Rig } from "../support/rig.ts";

const [firstRegistered] = profiles as [Profile];

const bareId = ({ id }: { id: string }) => id.replace(/^@provider=[^:]+:/, "");

/** A host on which the first registered agent lists, by id and by name, every model that `agent` does. */
async function collidingRig(shared: Rig, agent: Profile) {
  // The first registered agent meets its collisions in the second's list.
  const owner = agent === firstRegistered ? profiles[1]! : agent;
  const listed = await shared.modelsOf(owner);
  const copies = listed.map((model) => ({ id: bareId(model), name: model.name }));
  const rig = await rigForTest({
    agents: [firstRegistered, owner],
    adjust: (setup) => addTransport(setup, firstRegistered, "mirror", copies),
  });
  const contested = listed.find(({ id }) => id === owner.models[1].id)!;
  await Promise.all([rig.modelsOf(firstRegistered), rig.modelsOf(owner)]);
  const { agents } = await rig.host.client.request("x-hostler/agents");
  expect(agents[0]).toMatchObject({ provider: firstRegistered.id });
  return { rig, owner, contested };
}

onEveryAgent((test) => {
  test("lists its models under its own name, and is ready", async ({ agent, rig }) => {
    const models = await rig.modelsOf(agent);

    expect(models.map(({ id }) => id)).toEqual(expect.arrayContaining(agent.models.map(({ id }) => id)));
    expect(models.filter(({ provider }) => provider !== agent.id)).toEqual([]);
    const { agents } = await rig.host.client.request("x-hostler/agents", { provider: agent.id });
    expect(agents).toMatchObject([{ provider: agent.id, state: "ready" }]);
  });

  test("resolves every model on its real list by id, in any letter case", async ({ agent, rig }) => {
    const resolve = (model: string) => rig.host.client.request("x-hostler/resolveModel", { model, provider: agent.id });

    for (const { id } of await rig.modelsOf(agent)) {
      expect(await resolve(id)).toEqual({ provider: agent.id, id });
      expect(await resolve(id.toUpperCase())).toEqual({ provider: agent.id, id });
    }
  });

  test("keeps a child on its own agent when an earlier one lists the same model", async ({ agent, rig: shared }) => {
    const { rig, owner, contested } = await collidingRig(shared, agent);
    const parent = await rig.open(agent);
    const idOn = (profile: Profile) => (profile === owner ? contested.id : `@provider=mirror:${bareId(contested)}`);

    // A confirmation shows the route, so most spellings need no child to be started.
    await parent.setLevel("ask");
    async function expectRoute(choice: object, to: Profile) {
      const { asked } = await rig.call(parent, "create_session", { prompt: "Hello.", ...choice }, { choice: "deny" });
      expect(asked).toMatchObject([
        { invocationMessage: expect.stringContaining(`Agent: ${to.id}\nModel: ${idOn(to)}\n`) },
      ]);
    }
    await expectRoute({ model: contested.name }, agent);
    await expectRoute({ model: bareId(contested).toUpperCase().replace(/[.-]/g, " ") }, agent);
    for (const to of [firstRegistered, owner]) await expectRoute({ model: contested.name, provider: to.id }, to);

    const prompt = script({ say: "Here." });
    const input = { prompt, model: bareId(contested), notify: false };
    const child = await rig.linkedChat(await rig.call(parent, "create_session", input));
    const turn = await child.answered(prompt);
    expect(child.session.state.provider).toBe(agent.id);
    expect(turn.message.model?.id).toBe(idOn(agent));
    expect(replyText(turn)).toBe("Here.");
    const request = await rig.model.started(prompt);
    expect(request.path.startsWith("/mirror/")).toBe(agent !== owner);
    expect(request.model).toBe(agent === owner ? owner.models[1].wire : bareId(contested));
  });

  test("routes a model that only another agent has to that agent", async ({ agent, rig, chat }) => {
    const other = profiles.find((profile) => profile !== agent)!;
    const { id, wire } = other.models[1];
    const prompt = script();

    const child = await rig.linkedChat(await rig.call(chat, "create_session", { prompt, model: id, notify: false }));

    expect((await child.answered(prompt)).message.model?.id).toBe(id);
    expect(child.session.state.provider).toBe(other.id);
    expect(rig.model.requestsFor(prompt)).toMatchObject([{ model: wire }]);
  });

  test("is told the nearest names for an unknown model, and creates nothing", async ({ agent, rig, chat }) => {
    const known = bareId(agent.models[0]);

    const { ok, text } = await rig.call(chat, "create_session", { prompt: "Hello.", model: `${known}x` });

    expect(ok).toBe(false);
    expect(text).toContain(known);
    expect((await rig.host.sessions()).filter(({ title }) => title === "Hello.")).toEqual([]);
  });

  test("lists every agent's models for the model", async ({ rig, chat }) => {
    for (const { id, models } of profiles) {
      const { text } = await rig.call(chat, "list_models", { provider: id });

      expect(text).toContain(models[0].id);
    }
  });
});
