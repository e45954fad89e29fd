import { once } from "node:events";
import { createServer } from "node:http";
import { expect, onTestFinished, test, vi } from "vitest";
import { McpEndpoint } from "../../../src/server/mcp.ts";

const tools = [{ name: "wait_for", description: "Waits.", inputSchema: { type: "object", required: ["chats"] } }];

async function post(method, params, callTool?) {
  const server = createServer(
    (request, response) => void new McpEndpoint().serve(request, response, { tools, callTool }),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return fetch(`http://127.0.0.1:${server.address().port}/mcp`, {
    method: "POST",
    headers: { "content-type": "application/json", accept: "application/json, text/event-stream" },
    body: JSON.stringify({ jsonrpc: "2.0", id: 1, method, params }),
  });
}

async function messagesOf(response) {
  return [...(await response.text()).matchAll(/^data: (.+)$/gm)].map(([, json]) => JSON.parse(json));
}

test("the caller's tools are listed as they are", async () => {
  expect(await messagesOf(await post("tools/list", {}))).toMatchObject([{ result: { tools } }]);
});

test("a long call is answered at once, reports progress, and fails as a result", async () => {
  vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
  onTestFinished(() => void vi.useRealTimers());
  let finish;
  const callTool = vi.fn(() => new Promise((resolve) => (finish = resolve)));

  const response = await post("tools/call", { name: "wait_for", _meta: { progressToken: "p" } }, callTool);
  expect(callTool).toHaveBeenCalledWith({ name: "wait_for", input: {} }, expect.anything());
  await vi.advanceTimersByTimeAsync(40_000);
  finish({ ok: false, text: "Name a chat." });

  expect(await messagesOf(response)).toMatchObject([
    { params: { progressToken: "p", progress: 1 } },
    { params: { progressToken: "p", progress: 2 } },
    { result: { isError: true, content: [{ text: "Name a chat." }] } },
  ]);
});

test("an oversized request is refused", async () => {
  const response = await post("tools/call", { name: "wait_for", arguments: { text: "x".repeat(5_000_000) } });
  expect(response.status).toBe(413);
});
