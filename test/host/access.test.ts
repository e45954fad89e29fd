import { once } from "node:events";
import { chmodSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { subprotocolsFor } from "../../src/protocol/subprotocols.ts";
import { FAILED_SIGN_IN_RATE } from "../../src/protocol/limits.ts";
import { Database } from "../../src/store/database.ts";
import { MIGRATIONS } from "../../src/store/migrations.ts";
import { logEntries } from "../support/host/exposure.ts";
import { ask, bearer, pairDevice, UPGRADE } from "../support/host/http.ts";
import { hostForTest } from "../support/host/index.ts";
import { puppetHost } from "../support/host/puppet.ts";
import { Wire } from "../support/host/wire.ts";

const MCP = { "content-type": "application/json", accept: "application/json, text/event-stream" };

test("every route and upgrade answers each kind of caller as the table says", async () => {
  const rig = await puppetHost();
  const owner = await rig.connect();
  const { url, token: rotated } = rig.host;
  const pair = async () => {
    const { code } = await owner.result("x-hostler/pair");
    return JSON.parse((await ask(url, "/pair", {}, { code, name: "Phone" })).body).token;
  };
  const [revoked, device] = [await pair(), await pair()];
  const { devices } = await owner.result("x-hostler/devices");
  await owner.result("x-hostler/devices", { revoke: [devices[0].id] });
  const { credential } = await rig.begin(owner, (await rig.open(owner)).chat);
  const caller = await owner.result("x-hostler/admitCaller", { name: "Editor", folder: rig.sandbox.folder() });
  const { token } = await owner.result("x-hostler/rotateToken");

  const routes: ((headers: Record<string, string>) => Promise<{ status: number; body: string }>)[] = [
    (headers) => ask(url, "/", { ...headers, ...UPGRADE }),
    (headers) => ask(url, "/mcp", { ...headers, ...UPGRADE }),
    (headers) => ask(url, "/mcp", { ...headers, ...MCP }, { jsonrpc: "2.0", id: 1, method: "tools/list" }),
    (headers) => ask(url, "/metrics", headers),
    (headers) => ask(url, "/auth", headers),
    (headers) => ask(url, "/pair", headers, { code: "guessed", name: "Phone" }),
    (headers) => ask(url, "/healthz", headers),
    (headers) => ask(url, "/nothing", headers),
  ];
  const offering = (secret: string) => ({ "sec-websocket-protocol": subprotocolsFor(secret).join(", ") });
  const NO = "refused";
  const stranger = [NO, NO, NO, NO, NO, NO, 200, 404];
  const agent = [NO, NO, 200, NO, NO, NO, 200, 404];
  const foreign = routes.map(() => NO);
  const table: [string, Record<string, string>, unknown[]][] = [
    ["the owner", bearer(token), [101, 101, NO, 200, 200, NO, 200, 404]],
    ["a device", bearer(device), [101, 101, NO, 200, 200, 200, 200, 404]],
    ["a chat's tool token", bearer(credential.token), agent],
    ["an outside caller", bearer(caller.token), agent],
    ["no token", {}, stranger],
    ["a wrong token", bearer(`${token}x`), stranger],
    ["a revoked device", bearer(revoked), stranger],
    ["a rotated token", bearer(rotated), stranger],
    ["a device's browser", offering(device), [101, 101, NO, 200, 200, 200, 200, 404]],
    ["a browser with a wrong token", offering(`${token}x`), stranger],
    ["a cookie", { cookie: `tkn=${token}` }, stranger],
    ["a foreign Origin", { ...bearer(token), origin: "https://pages.example" }, foreign],
    ["a foreign Origin with a tool token", { ...bearer(credential.token), origin: "https://pages.example" }, foreign],
    ["a foreign Host", { ...bearer(token), host: "pages.example" }, foreign],
    ["a foreign Host with a tool token", { ...bearer(credential.token), host: "pages.example" }, foreign],
  ];

  for (const [name, headers, expected] of table) {
    const replies = await Promise.all(routes.map((route) => route(headers)));
    // Past the limit on failed sign-ins, a refusal is a 429.
    const outcomes = replies.map(({ status }) => ([401, 403, 429].includes(status) ? NO : status));
    expect(outcomes, name).toEqual(expected);
    for (const secret of [token, rotated, revoked, credential.token]) {
      expect(JSON.stringify([replies, logEntries(rig.sandbox)]), name).not.toContain(secret);
    }
  }
});

test("VS Code's desktop and web clients connect, and so does a page that the settings allow", async () => {
  const { host } = await puppetHost({ allowedOrigins: ["https://code.example.com"] });
  const origins = [
    "vscode-file://vscode-app",
    "http://localhost:8080",
    "https://vscode.dev",
    "https://code.example.com",
  ];
  for (const origin of origins) {
    expect((await ask(host.url, `/?tkn=${host.token}`, { ...UPGRADE, origin })).status, origin).toBe(101);
  }
  expect(await ask(host.url, `/?tkn=${host.token}`, { ...UPGRADE, origin: "https://other.example.com" })).toMatchObject(
    {
      status: 403,
      body: expect.stringContaining("allowedOrigins"),
    },
  );
});

test("failed sign-ins are limited, fill no log, and lock nobody out", async () => {
  const host = await hostForTest();
  const guesses = Array.from({ length: 10 * FAILED_SIGN_IN_RATE.burst }, (_, guess) => `/?tkn=${guess}`);

  const replies = await Promise.all(guesses.map((path) => ask(host.url, path, UPGRADE)));

  expect(replies.findLast(({ status }) => status === 429)?.body).toMatch(/failed sign-ins: the limit is 30/);
  const logged = logEntries(host.sandbox).filter(({ msg }) => msg === "a request was refused");
  expect(logged).toHaveLength(replies.filter(({ status }) => status === 403).length);
  expect((await ask(host.url, `/?tkn=${host.token}`, UPGRADE)).status).toBe(101);
  expect((await ask(host.url, `/?tkn=${await pairDevice(host)}`, UPGRADE)).status).toBe(101);
});

test("`token rotate` closes the old token's connections, and lasts", async () => {
  const host = await hostForTest();
  const old = host.token;
  const phone = await Wire.initialized({ url: host.url, token: await pairDevice(host) });
  const closed = once((await Wire.initialized(host)).socket, "close");
  expect((await phone.call("x-hostler/rotateToken")).error.code).toBe(-32009);

  const { code, stdout, stderr } = await host.run(["token", "rotate"]);

  await closed;
  expect({ code, stdout, stderr }).toEqual({ code: 0, stdout: "", stderr: expect.stringContaining("1 device") });
  expect(await phone.result("ping")).toBeNull();
  await host.kill();
  await host.restart();
  expect((await ask(host.url, "/auth", bearer(old))).status).toBe(401);
  expect((await host.run(["ls"])).code).toBe(0);
});

test("a token from HOSTLER_TOKEN is rotated where it is set", async () => {
  const host = await hostForTest({ env: { HOSTLER_TOKEN: "chosen-by-the-owner" } });
  expect(await host.run(["token", "rotate"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("HOSTLER_TOKEN"),
  });
  expect(await host.client.request("ping")).toBeNull();
});

test("the data folder and the host's files become private, whatever their modes were", async () => {
  const host = await hostForTest({ settings: {} });
  const { data } = host.sandbox;
  const modes = () => [data, ...readdirSync(data).map((name) => join(data, name))].map((path) => statSync(path).mode);
  await (await host.openChat()).send("Hello");
  expect(modes().filter((mode) => mode & 0o077)).toEqual([]);
  await host.kill();
  for (const name of [".", ...readdirSync(data)]) chmodSync(join(data, name), 0o777);

  await host.restart();

  expect(modes().filter((mode) => mode & 0o077)).toEqual([]);
});

test("a folder that is meant for everybody is refused, and keeps its modes", async () => {
  const host = await hostForTest();
  const shared = host.sandbox.folder("shared");
  chmodSync(shared, 0o1777);
  writeFileSync(join(shared, "notes.txt"), "");

  const { code, stderr } = await host.run(["serve", "--port", "0", "--data", shared]);

  expect({ code, stderr }).toEqual({ code: 1, stderr: expect.stringContaining("Choose one of your own") });
  expect([statSync(shared).mode & 0o7777, readdirSync(shared)]).toEqual([0o1777, ["notes.txt"]]);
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
