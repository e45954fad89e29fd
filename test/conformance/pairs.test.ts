// Every agent hands work to every agent, and gets the answer.
import { expect } from "vitest";
import { Meta, replyText } from "../../src/client/index.ts";
import { profiles } from "../support/agents/index.ts";
import { onEveryAgent, unique } from "../support/conformance.ts";
import { script } from "../support/model/index.ts";

onEveryAgent((test) => {
  for (const childAgent of profiles) {
    test(`delegates to ${childAgent.id} and gets its answer`, async ({ rig, chat }) => {
      const { id: model, wire } = childAgent.models[0];
      const answer = unique("answer");
      const prompt = script({ tool: "get_current_session" }, { say: answer });

      const result = await rig.call(chat, "create_session", { provider: childAgent.id, model, prompt, wait: true });

      expect(result).toMatchObject({ ok: true, text: expect.stringContaining(answer) });
      const child = await rig.linkedChat(result);
      expect(child.session.state).toMatchObject({ provider: childAgent.id, _meta: { [Meta.parent]: { depth: 1 } } });
      expect(child.state.turns.map(replyText)).toEqual([answer]);
      expect(rig.model.requestsFor(prompt)).toMatchObject([{ model: wire }, { model: wire }]);
      expect(rig.model.resultsFor(prompt)[0]!.text).toContain(child.session.uri);
    });
  }
});
