import { expect, onTestFinished, test } from "vitest";
import { script, startModel } from "../../support/model/index.ts";

/** A conversation with the test model, kept as a runtime would keep it. */
async function converse(tools = ["host_look"]) {
  const model = await startModel();
  onTestFinished(() => model.close());
  const messages: any[] = [];
  async function send(message: object) {
    messages.push(message);
    const body = JSON.stringify({ model: "m", messages, tools: tools.map((name) => ({ function: { name } })) });
    const response = await fetch(`${model.url}/v1/chat/completions`, { method: "POST", body });
    if (!response.ok) return response.status;
    messages.push((await response.json()).choices[0].message);
    return messages.at(-1);
  }
  return {
    model,
    say: (content: string) => send({ role: "user", content }),
    giveResult: (content: string) => send({ role: "tool", tool_call_id: messages.at(-1).tool_calls[0].id, content }),
  };
}

test("a script runs inside a label, and does nothing when it is quoted later", async () => {
  const { say } = await converse();
  const first = script({ say: "one" });

  expect(await say(`<message from="a chat">${first}</message>`)).toMatchObject({ content: "one" });
  expect(await say(`The chat "${first}" has finished.`)).toMatchObject({ content: "ok" });
  expect(await say(`${script({ say: "two" })} after ${first}`)).toMatchObject({ content: "two" });
});

test("a script in a tool's input or result waits for a prompt", async () => {
  const { say, giveResult } = await converse();
  const nested = script({ say: "nested" });

  await say(script({ tool: "look", input: { prompt: nested } }));

  expect(await giveResult(nested)).toMatchObject({ content: `RESULT ${nested}` });
  expect(await say(nested)).toMatchObject({ content: "nested" });
});

test("the host's tool wins over a runtime's own of the same name", async () => {
  const { say } = await converse(["look", "mcp__host__look"]);

  expect((await say(script({ tool: "look" }))).tool_calls[0].function.name).toBe("mcp__host__look");
});

test("a retry gets the next step, or the last failure again", async () => {
  const { say } = await converse();

  expect(await say(script({ status: 429 }, { status: 401 }))).toBe(429);
  expect(await say("again")).toBe(401);
  expect(await say("again")).toBe(401);
});

test("a hold stalls the reply until it is released", async () => {
  const { model, say } = await converse();
  let isReleased = false;

  const reply = say(script({ hold: "gate" }, () => ({ say: `released: ${isReleased}` })));
  await model.held("gate");
  isReleased = true;
  model.release("gate");

  expect(await reply).toMatchObject({ content: "released: true" });
});
