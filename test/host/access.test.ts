import { readFileSync, statSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Database } from "../../src/store/database.ts";
import { MIGRATIONS } from "../../src/store/migrations.ts";
import { hostForTest } from "../support/host/index.ts";

const UPGRADE = {
  connection: "Upgrade",
  upgrade: "websocket",
  "sec-websocket-version": "13",
  "sec-websocket-key": Buffer.alloc(16).toString("base64"),
};

function statusOf(url: string, path: string, headers: Record<string, string> = {}): Promise<number> {
  return new Promise((resolve, reject) => {
    const answered = (response: any, socket = response.socket) => {
      resolve(response.statusCode);
      socket.destroy();
    };
    request(url.replace("ws:", "http:") + path, { headers, agent: false }, answered)
      .on("upgrade", answered)
      .on("error", reject)
      .end();
  });
}

test("only an explicit token gets in, and only under this machine's name", async () => {
  const { url, token } = await hostForTest();
  const foreign = { origin: "https://pages.example" };
  const cases: [string, string, Record<string, string>, number][] = [
    ["no token", "/", UPGRADE, 403],
    ["a wrong token", `/?tkn=${token}x`, UPGRADE, 403],
    ["a token in the query", `/?tkn=${token}`, UPGRADE, 101],
    ["a bearer token", "/", { ...UPGRADE, authorization: `Bearer ${token}` }, 101],
    ["a foreign origin with a token", `/?tkn=${token}`, { ...UPGRADE, ...foreign }, 101],
    ["a foreign origin with a cookie", "/", { ...UPGRADE, ...foreign, cookie: `tkn=${token}` }, 403],
    ["a foreign host with a token", `/?tkn=${token}`, { ...UPGRADE, host: "pages.example" }, 403],
    ["a host that only starts like ours", `/?tkn=${token}`, { ...UPGRADE, host: "127.0.0.1.pages.example" }, 403],
    ["a tunnel's port", `/?tkn=${token}`, { ...UPGRADE, host: "localhost:9" }, 101],
    ["health", "/healthz", {}, 200],
    ["health under a foreign host", "/healthz", { host: "pages.example" }, 403],
    ["MCP with no token", "/mcp", {}, 403],
    ["MCP with the person's token", "/mcp", { authorization: `Bearer ${token}` }, 403],
  ];
  const results = await Promise.all(
    cases.map(async ([name, path, headers]) => [name, await statusOf(url, path, headers)]),
  );
  expect(results).toEqual(cases.map(([name, , , status]) => [name, status]));
});

test("it listens on loopback, and keeps its token private and out of its output", async () => {
  const host = await hostForTest();
  expect(new URL(host.url).hostname).toBe("127.0.0.1");
  expect(statSync(join(host.sandbox.data, "token")).mode & 0o777).toBe(0o600);
  expect(host.process.stdout + host.process.stderr).not.toContain(host.token);
});

test("a second host on a data folder says which one holds it", async () => {
  const host = await hostForTest();
  const { code, stderr } = await host.run(["serve", "--port", "0"]);
  expect(code).not.toBe(0);
  expect(stderr).toContain(`${host.url} (pid ${host.process.child.pid})`);
  expect(await host.client.request("x-hostler/status", {})).toMatchObject({ url: host.url });
});

test("a data folder from a newer release is refused untouched", async () => {
  const host = await hostForTest();
  await host.stop();
  const file = join(host.sandbox.data, "hostler.db");
  new Database(file, [...MIGRATIONS, "CREATE TABLE from_the_future (x)"]).close();
  const before = readFileSync(file);

  const { code, stderr } = await host.run(["serve", "--port", "0"]);

  expect(code).not.toBe(0);
  expect(stderr).toMatch(/^[^\n]*newer Hostler[^\n]*\n$/);
  expect(readFileSync(file).equals(before)).toBe(true);
});
