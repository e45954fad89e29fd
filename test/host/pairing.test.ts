import { once } from "node:events";
import { mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { renderUnicodeCompact } from "uqr";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { MAX_DEVICES, PAIRING_CODE_MINUTES } from "../../src/protocol/limits.ts";
import { filesHolding } from "../support/host/exposure.ts";
import { ask, bearer, pairDevice } from "../support/host/http.ts";
import { hostForTest, type TestHost } from "../support/host/index.ts";
import { puppetHost } from "../support/host/puppet.ts";
import { Wire } from "../support/host/wire.ts";

const codeIn = (text: string): string => /#pair=(\w+)/.exec(text)![1]!;

test("a code signs one device in, once, until that device is revoked", async () => {
  const host = await hostForTest();
  const { code } = await host.client.request("x-hostler/pair");
  const { token } = JSON.parse((await ask(host.url, "/pair", {}, { code, name: "Phone" })).body);
  expect(await ask(host.url, "/pair", {}, { code, name: "Another" })).toMatchObject({
    status: 403,
    body: expect.stringContaining("has been used"),
  });
  const other = await pairDevice(host, "Tablet");

  expect([code, token].flatMap((secret) => filesHolding(host.sandbox, secret))).toEqual([]);

  await host.kill();
  await host.restart();
  const phone = await Wire.initialized({ url: host.url, token });
  const tablet = await Wire.initialized({ url: host.url, token: other });
  const spare = await phone.result("x-hostler/pair");
  const closed = once(phone.socket, "close");
  const { devices } = await host.client.request("x-hostler/devices");
  await host.client.request("x-hostler/devices", { revoke: [devices[0]!.id] });

  expect(String((await closed)[1])).toBe("The token was revoked.");
  expect((await ask(host.url, "/auth", bearer(token))).status).toBe(401);
  expect((await ask(host.url, "/pair", {}, { code: spare.code, name: "Phone" })).status).toBe(403);
  expect((await tablet.result("x-hostler/devices")).devices).toMatchObject([{ name: "Tablet" }]);
});

test("a code expires, and a request of the wrong shape does not use it up", async () => {
  const rig = await puppetHost();
  const wire = await rig.connect();
  const [first, second] = [await wire.result("x-hostler/pair"), await wire.result("x-hostler/pair")];
  const pair = async (body: unknown) => (await ask(rig.host.url, "/pair", {}, body)).status;

  for (const body of ["{", "null", { code: first.code }, { code: first.code, name: " " }]) {
    expect(await pair(body)).toBe(400);
  }
  expect(await pair({ code: first.code, name: "x".repeat(5000) })).toBe(413);
  expect(await pair({ code: first.code, name: "Phone" })).toBe(200);

  const clock = vi.spyOn(Date, "now").mockReturnValue(Date.now() + PAIRING_CODE_MINUTES * 60_000);
  onTestFinished(() => clock.mockRestore());
  expect(await pair({ code: second.code, name: "Phone" })).toBe(403);
});

test("signing in daily piles up no devices, and their number has a limit", async () => {
  const host = await hostForTest();
  const count = async () => (await host.client.request("x-hostler/devices")).devices.length;
  const token = await pairDevice(host, "Firefox", true);
  const { code } = await host.client.request("x-hostler/pair", { local: true });
  expect(JSON.parse((await ask(host.url, "/pair", bearer(token), { code, name: "Firefox" })).body)).toEqual({ token });
  expect(await count()).toBe(1);

  for (let day = 0; day < 10; day++) await pairDevice(host, "A browser that forgets", true);
  expect(await count()).toBe(4);
  expect((await ask(host.url, "/auth", bearer(token))).status).toBe(200);

  for (let paired = 4; paired < MAX_DEVICES; paired++) await pairDevice(host);
  const last = await host.client.request("x-hostler/pair");
  expect((await ask(host.url, "/pair", {}, { code: last.code, name: "Phone" })).body).toMatch(/At most 100 devices/);
});

test("`token` lists devices, and `token revoke` takes an id, a name or all", async () => {
  const host = await hostForTest();
  const names = ["Twin", "Twin", "Tablet\u001b[2J", "--all"];
  for (const name of names) await pairDevice(host, name);
  const listed = async () => JSON.parse((await host.run(["token", "--json"])).stdout);
  const devices = await listed();
  expect(devices.map(({ name }) => name)).toEqual(names);
  expect(JSON.stringify(devices)).not.toMatch(/[0-9a-f]{64}/);
  expect((await host.run(["token"])).stdout).toMatch(new RegExp(`^owner .*\n(.*\n){2}${devices[2].id} .*Tablet␛`, "m"));

  expect((await host.run(["token", "revoke"])).code).toBe(2);
  expect((await host.run(["token", "revoke", devices[2].id, "twin"])).stderr).toContain("Several devices");
  expect((await host.run(["token", "revoke", "--", devices[0].id, "--all"])).code).toBe(0);
  expect(await listed()).toEqual([devices[1], devices[2]]);
  expect(JSON.parse((await host.run(["token", "revoke", "--all", "--json"])).stdout)).toHaveLength(2);
  expect((await host.client.request("x-hostler/devices")).devices).toEqual([]);
});

describe("the bare command", () => {
  /** A stand-in for a program, which writes down how it was started. */
  function recorder({ sandbox }: TestHost, name: string) {
    const folder = sandbox.folder("bin");
    const record = join(folder, "record");
    const script = `#!/bin/sh\n{ echo "$*"; env; } > ${record}.new && mv ${record}.new ${record}\n`;
    writeFileSync(join(folder, name), script, { mode: 0o755 });
    return { program: join(folder, name), started: () => vi.waitFor(() => readFileSync(record, "utf8"), 60_000) };
  }

  test("gives the browser a private file that signs in, and no secret", async () => {
    const host = await hostForTest({ env: { HOSTLER_TOKEN: "chosen-by-the-owner" } });
    const { program, started } = recorder(host, process.platform === "darwin" ? "open" : "xdg-open");
    const desktop = { BROWSER: "", DISPLAY: ":0", PATH: `${dirname(program)}:${host.env.PATH}` };

    expect((await host.run([], { env: desktop })).stdout).toContain("Opening your browser");

    const record = await started();
    const file = record.split("\n")[0]!;
    const page = readFileSync(file, "utf8");
    expect(statSync(file).mode & 0o777).toBe(0o600);
    expect(page).toContain(`0;url=${host.url.replace("ws", "http")}/#pair=`);
    for (const secret of [codeIn(page), host.token]) expect(record).not.toContain(secret);
    expect((await ask(host.url, "/pair", {}, { code: codeIn(page), name: "Browser" })).status).toBe(200);
  });

  test("puts the file where a snap can read it", async () => {
    const host = await hostForTest();
    const { program, started } = recorder(host, "firefox");
    const common = join(host.sandbox.home, "snap/firefox/common");
    mkdirSync(common, { recursive: true });

    await host.run([], { env: { BROWSER: program } });

    expect((await started()).split("\n")[0]).toBe(join(common, "hostler.sign-in.html"));
  });

  test("prints the link over SSH, and when the browser cannot be started", async () => {
    const host = await hostForTest();
    const { port } = new URL(host.url);
    const remote = await host.run([], { env: { BROWSER: "true", SSH_CONNECTION: "::1 1 ::1 22" } });
    const broken = await host.run([], { env: { BROWSER: join(host.sandbox.root, "missing") } });

    expect(remote.stdout).toContain(`ssh -L ${port}:127.0.0.1:${port}`);
    for (const { code, stdout } of [remote, broken]) {
      expect({ code, stdout }).toEqual({ code: 0, stdout: expect.stringContaining("For the web UI, open") });
      expect((await ask(host.url, "/pair", {}, { code: codeIn(stdout), name: "Browser" })).status).toBe(200);
    }
  });
});

describe("`pair`", () => {
  test("draws the link at the public URL", async () => {
    const host = await hostForTest({ settings: { publicUrl: "https://agents.example.com/" } });
    const { stdout } = await host.run(["pair"]);
    const link = `https://agents.example.com/#pair=${codeIn(stdout)}`;
    expect(stdout).toContain(renderUnicodeCompact(link, { border: 2 }));
    expect(stdout).toContain(link);
  });

  test("says what to do when only this machine can reach the host", async () => {
    const host = await hostForTest();
    expect((await host.run(["pair"])).stdout).toMatch(/^The host has no address that a phone can reach[^█]*publicUrl/);
    expect(JSON.parse((await host.run(["pair", "--json"])).stdout)).toMatchObject({ loopbackOnly: true });
  });
});
