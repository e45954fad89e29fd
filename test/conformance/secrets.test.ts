// What an agent's processes, and the log, are not told.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { onEveryAgent, rigForTest, unique } from "../support/conformance.ts";
import { argumentsOf, descendantsOf, environmentsOf, filesHolding, logOf } from "../support/host/exposure.ts";
import { script } from "../support/model/index.ts";
import { addTransport } from "../support/rig.ts";

const MODEL = "--help;$(touch ran)";

onEveryAgent((test) => {
  test("keeps tokens out of arguments and the log, and takes a model's name as data", async ({ agent }) => {
    const [token, key, words] = [unique("owner-token"), unique("gateway-key"), unique("private-words")];
    const hasTransports = agent.transport("http://127.0.0.1", [MODEL]) !== undefined;
    const rig = await rigForTest({
      agents: [agent],
      adjust(setup) {
        Object.assign(setup.env, { HOSTLER_TOKEN: token, GATEWAY_KEY: key, HOSTLER_LOG: "trace" });
        if (hasTransports) addTransport(setup, agent, "gateway", [MODEL], "GATEWAY_KEY");
      },
    });
    const { sandbox } = rig.host;
    const pid = rig.host.process.child.pid!;
    const chat = await rig.open(agent);
    const prompt = script(agent.command("env > seen"), { say: words });

    await chat.send(`${words} ${prompt}`);

    const seen = readFileSync(join(chat.folder, "seen"), "utf8");
    const agentToken = /^HOSTLER_AGENT_TOKEN=(.+)/m.exec(seen)![1]!;
    const environments = environmentsOf(descendantsOf(pid));
    expect(environments).toContain("HOSTLER_AGENT_TOKEN=");
    expect(seen + environments).not.toContain(token);

    const named = chat.send(script(), { model: `@provider=gateway:${MODEL}` });
    if (hasTransports) expect([(await named).state, rig.model.requests.at(-1)!.model]).toEqual(["complete", MODEL]);
    else await expect(named).rejects.toThrow(MODEL);
    expect(readdirSync(chat.folder)).not.toContain("ran");

    const visible =
      argumentsOf(descendantsOf(pid)) + logOf(sandbox) + rig.host.process.stdout + rig.host.process.stderr;
    expect([token, agentToken, key, words].filter((secret) => visible.includes(secret))).toEqual([]);
    expect([token, key].flatMap((secret) => filesHolding(sandbox, secret))).toEqual([]);
  });
});
