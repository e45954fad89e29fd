import { EventEmitter, once } from "node:events";
import { expect, test, vi } from "vitest";
import { createDemoAgent } from "../../../src/agents/demo/agent.ts";

async function openDemo(decide = async () => ({ allowed: true })) {
  const events = [];
  const byType = new EventEmitter();
  const context = {
    signal: new AbortController().signal,
    emit(event) {
      events.push(event);
      byType.emit(event.type);
    },
    requestPermission: vi.fn(decide),
    callTool: vi.fn(async () => ({ ok: true, text: `Created.\n{"results":[{"text":"the child's answer"}]}` })),
  };
  const conversation = await createDemoAgent().open(context);
  const ofType = (type) => events.filter((event) => event.type === type);
  async function turn(text, literal = false) {
    await Promise.all([once(byType, "turnEnded"), conversation.send({ text, literal, images: [] })]);
    return ofType("text").reduce((reply, event) => reply + event.text, "");
  }
  return { ...context, conversation, byType, ofType, turn };
}

test("a plain prompt streams an answer that needs nobody's approval", async () => {
  const demo = await openDemo();

  expect(await demo.turn("hello")).toMatch(/scripted.*"confirm".*"delegate"/s);

  expect(demo.ofType("text").length).toBeGreaterThan(1);
  expect(demo.requestPermission).not.toHaveBeenCalled();
  expect(demo.callTool).not.toHaveBeenCalled();
});

test.each([
  [{ allowed: true }, "That was allowed"],
  [{ allowed: false, reason: "No." }, "That was refused"],
])("a confirmation answered with %j is reported", async (decision, reply) => {
  const demo = await openDemo(async () => decision);

  expect(await demo.turn("Show me a Confirmation")).toContain(reply);

  expect(demo.ofType("toolEnded")).toMatchObject([
    { id: demo.requestPermission.mock.calls[0][0].id, ok: decision.allowed },
  ]);
});

test("it delegates for a person, and never for another agent", async () => {
  const demo = await openDemo();

  expect(await demo.turn("delegate")).toMatch(/\n> the child's answer$/);
  await demo.turn("delegate", true);

  expect(demo.callTool.mock.calls).toMatchObject([[{ name: "create_session", input: { wait: true } }]]);
});

test("a cancelled turn ends once and does nothing more", async () => {
  const demo = await openDemo();
  demo.byType.once("text", () => void demo.conversation.cancel());

  expect(await demo.turn("delegate")).toBe("My ");
  expect(await demo.turn("hello")).toMatch(/^My Hello! I am Hostler's/);

  expect(demo.ofType("turnEnded")).toHaveLength(2);
  expect(demo.callTool).not.toHaveBeenCalled();
});
