import { describe, expect, onTestFinished, test } from "vitest";
import { script, startModel } from "../../support/model/index.ts";
import type { ModelServer } from "../../support/model/server.ts";
import type { Exchange } from "../../support/recording/fixture.ts";
import { startRecorder } from "../../support/recording/recorder.ts";
import { startReplayer } from "../../support/recording/replayer.ts";

const bodies: Record<string, (content: string, tool: string) => object> = {
  messages: (content, name) => ({ messages: [{ role: "user", content }], tools: [{ name }] }),
  responses: (content, name) => ({ input: [{ role: "user", content }], tools: [{ type: "function", name }] }),
  "chat/completions": (content, name) => ({ messages: [{ role: "user", content }], tools: [{ function: { name } }] }),
};

async function post(server: ModelServer, prompt: string, { api = "messages", tool = "read", stream = true } = {}) {
  const response = await fetch(`${server.url}/v1/${api}`, {
    method: "POST",
    headers: { authorization: "Bearer dummy-key" },
    body: JSON.stringify({ model: "m", stream, ...bodies[api]!(prompt, tool) }),
  });
  return response.text();
}

async function started<Server extends ModelServer>(starting: Promise<Server>): Promise<Server> {
  const server = await starting;
  onTestFinished(() => server.close());
  return server;
}

describe.for(Object.keys(bodies))("%s", (api) => {
  test.for([true, false])("what is recorded in one folder replays in another (stream: %s)", async (stream) => {
    const model = await started(startModel());
    const recorder = await started(startRecorder({ url: model.url }, { project: "/first" }));
    const usage = { input: 7, output: 5, cached: 3 };
    const steps = script({ stream: 2, tool: "read", input: { path: "/first/a.txt" }, usage });

    await post(recorder, `Read /first/a.txt ${steps}`, { api, stream });

    expect(recorder.exchanges).toMatchObject([
      {
        request: { model: "m", messages: [{ user: "Read <project>/a.txt" }] },
        reply: { text: "w0 w1 ", calls: [{ name: "read", input: { path: "<project>/a.txt" } }], usage },
      },
    ]);
    const replayer = await started(startReplayer(recorder.exchanges, { project: "/second" }));
    await replayer.strictly(async () => {
      expect(await post(replayer, "Read /second/a.txt", { api, stream })).toContain("/second/a.txt");
    });
  });
});

test("the real key goes to the endpoint, and no key, path, id or time goes into the fixture", async () => {
  const model = await started(startModel());
  const places = { home: "/home/me", project: "/home/me/code" };
  const recorder = await started(startRecorder({ url: model.url, key: "the-real-key", model: "real" }, places));
  const local = [
    "the-real-key dummy-key sk-0123456789abcdefghij /home/me/code/a /home/me/b",
    "0f8fad5b-d9cb-469f-a165-70867728950e 2026-01-02T03:04:05.678Z",
  ].join(" ");

  await post(recorder, `<system-reminder>Linux</system-reminder>${local} ${script({ think: local, say: local })}`);

  const clean = "<key> <key> <key> <project>/a <home>/b <id> <time>";
  expect(model.requests).toMatchObject([{ key: "the-real-key", model: "real" }]);
  expect(recorder.exchanges).toMatchObject([
    { request: { model: "m", messages: [{ user: clean }] }, reply: { think: clean, text: clean } },
  ]);
});

describe("a replay fails", () => {
  const exchanges: Exchange[] = ["What is the capital of Peru?", "Read the notes"].map((user) => ({
    request: { api: "messages", model: "m", messages: [{ user }] },
    reply: { think: "", text: "", calls: [{ name: "read", input: {} }], usage: { input: 1, output: 1 } },
  }));

  test("at once on an unrecorded request, and shows the nearest exchange", async () => {
    const replayer = await started(startReplayer(exchanges, {}));
    const retriesForever = () => post(replayer, "Read the news").then(() => new Promise<void>(() => {}));

    await expect(replayer.strictly(retriesForever)).rejects.toThrow(
      [
        "This request was not recorded. The nearest is exchange 2 of 2 (- recorded, + received):",
        "  messages m",
        '- {"user":"Read the notes"}',
        '+ {"user":"Read the news"}',
      ].join("\n"),
    );
  });

  test.for([
    { when: "a request comes twice", count: 2, tool: "read", report: "repeats exchange 2 of 2" },
    { when: "a tool has gone", count: 1, tool: "write", report: "calls read, which this request does not offer" },
    { when: "an exchange is left over", count: 1, tool: "read", report: /never requested.*Peru/s },
  ])("when $when", async ({ count, tool, report }) => {
    const replayer = await started(startReplayer(exchanges, {}));

    const replay = replayer.strictly(async () => {
      for (let sent = 0; sent < count; sent++) await post(replayer, "Read the notes", { tool });
    });

    await expect(replay).rejects.toThrow(report);
  });
});
