import { once } from "node:events";
import { createServer } from "node:http";
import { expect, onTestFinished, test, vi } from "vitest";
import { OpenCodeApi } from "../../../src/agents/acp/opencode/api.ts";

test("an event of OpenCode's ends only at a line feed", async () => {
  const api = await OpenCodeApi.reserve("/project");
  const [, address, , port] = api.serverArgs;
  const server = createServer((_, response) => response.end('data:"a\u2028b"\n\n: comment\ndata:"c"\n\n'));
  await once(server.listen(Number(port), address), "listening");
  onTestFinished(() => void server.close());
  const events: string[] = [];

  await api.subscribe((event) => events.push(event));

  await vi.waitUntil(() => events.includes('"c"'), 30_000);
  expect(events).toEqual(['"a\u2028b"', '"c"']);
});
