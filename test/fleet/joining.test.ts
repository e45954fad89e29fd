// From an empty folder to a joined host, with the commands that the docs give.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync, renameSync, statSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { NatsServer } from "../support/fleet/nats-server.ts";
import { hostForTest, TestHost } from "../support/host/index.ts";

const server = new NatsServer();
const [cert, key] = ["cert.pem", "key.pem"].map((name) => join(server.folder, name));
let host: TestHost;
const config = (...args: string[]) => host.run(["fleet", "config", server.folder, ...args]);
const usual = () => ({
  url: `tls://localhost:${server.port}`,
  name: "laptop",
  credsFile: server.credsOf("laptop"),
  caFile: cert,
});
const joinWith = (terms: object, { client } = host) => client.request("x-hostler/joinFleet", { ...usual(), ...terms });
const status = () => host.client.request("x-hostler/fleet");

beforeAll(async () => {
  host = await TestHost.start();
  const kind = ["req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-subj", "/CN=nats"];
  execFileSync("openssl", [...kind, "-addext", "subjectAltName=DNS:localhost", "-out", cert, "-keyout", key], {
    stdio: "pipe",
  });
  const written = await config("laptop", "build", "--tls-cert", cert, "--tls-key", key, "--listen", "127.0.0.1:4222");
  expect(written.stdout).toContain("admits: laptop, build.");
  await server.restart();
});
afterAll(async () => {
  await host.close();
  await server.close();
});

test("a wrong address, key, name or offer is one clear error, and changes nothing", async () => {
  const seed = readFileSync(server.credsOf("laptop"), "utf8").trim();
  const stranger = new NatsServer();
  onTestFinished(() => stranger.close());
  await host.run(["fleet", "config", stranger.folder, "laptop"]);
  const project = host.sandbox.project({ "docs/a.md": "" });
  const cases: [object, string][] = [
    [{ url: "https://localhost" }, "has the form tls://"],
    [{ url: `tls://me:hunter2@localhost:${server.port}` }, "must hold no user or password"],
    [{ url: `nats://127.0.0.1:${await freePort()}` }, "Check the address"],
    [{ url: `tls://127.0.0.1:${server.port}` }, "Use a name that the server's certificate has."],
    [{ caFile: undefined }, "with --ca"],
    [{ credsFile: undefined }, "Give its key with --creds."],
    [{ credsFile: stranger.credsOf("laptop") }, "The server does not know that key."],
    [{ credsFile: server.credsOf("build") }, "That key may not speak as laptop."],
    [{ credsFile: cert }, "must hold an NKey seed"],
    [{ credsFile: join(project, "missing") }, "Cannot read"],
    [{ credsFile: `/${seed}` }, "not what it holds"],
    [{ name: "my.laptop" }, "letters, digits and hyphens"],
    [{ labels: ["any"] }, 'cannot be "any"'],
    [{ offers: [join(project, "missing")] }, "does not exist"],
    [{ offers: [join(project, "docs")] }, "only as a whole"],
  ];

  for (const [terms, cure] of cases) {
    const message = await joinWith(terms).then(JSON.stringify, (error) => error.message);
    expect.soft(message).toContain(cure);
    expect(message).not.toMatch(new RegExp(`hunter2|${seed}`));
  }
  expect(await status()).toBeNull();
});

test("a host joins over TLS, offers nothing until it is told to, and stays joined across a restart", async () => {
  const { url, credsFile } = usual();
  // As an editor on Windows would save it.
  writeFileSync(credsFile, `\uFEFF${readFileSync(credsFile, "utf8").trim()}\r\n`);
  const command = ["fleet", "join", url, "--name", "laptop", "--creds", credsFile, "--ca", cert];
  expect((await host.run(command)).stdout).toContain("It offers no project");
  expect((await status())?.machines).toMatchObject([{ name: "laptop", level: "ask", projects: [] }]);

  const project = host.sandbox.project();
  await host.run([...command, "--offer", ".", "--level", "edits", "--label", "small"], { cwd: project });
  await expect(joinWith({ credsFile: server.credsOf("build") })).rejects.toThrow("may not speak as laptop");
  await expect(joinWith({ name: "build" })).rejects.toThrow("hostler fleet leave");
  await host.kill();
  await host.restart();

  await expect.poll(async () => (await status())?.problem).toBeUndefined();
  expect((await status())?.machines).toMatchObject([
    { level: "edits", labels: ["small"], projects: [{ path: project }] },
  ]);
  const seed = readFileSync(credsFile, "utf8").trim();
  const files = readdirSync(host.sandbox.data, { withFileTypes: true }).filter((entry) => entry.isFile());
  expect(files.filter(({ name }) => readFileSync(join(host.sandbox.data, name)).includes(seed))).toEqual([]);
});

test("a machine that is added later gets in, and the others keep their keys", async () => {
  const other = await hostForTest();
  await expect(joinWith({}, other)).rejects.toThrow("Another host is connected as laptop.");
  renameSync(server.credsOf("build"), join(host.sandbox.root, "moved.creds"));

  const { machines, keys } = JSON.parse((await config("desk", "laptop", "--remove", "build", "--json")).stdout);
  await server.kill();
  await server.restart({ keepsPort: true });

  expect([machines, keys]).toEqual([["laptop", "desk"], [{ machine: "desk", file: server.credsOf("desk") }]]);
  expect(statSync(keys[0].file).mode & 0o077).toBe(0);
  const removed = { name: "build", credsFile: join(host.sandbox.root, "moved.creds") };
  await expect(joinWith(removed, other)).rejects.toThrow("does not know that key");
  await joinWith({ name: "desk", credsFile: keys[0].file }, other);
  await expect.poll(async () => (await status())?.machines[1]).toMatchObject({ name: "desk", isReachable: true });
});

test("`fleet config` writes no server that is open to all, or unencrypted on a network", async () => {
  const open = await config("--remove", "laptop", "--remove", "desk");
  const plain = await host.run(["fleet", "config", "new", "a", "--listen", "0.0.0.0:4222"]);

  expect(open.stderr).toContain("needs at least one machine");
  expect(plain.stderr).toContain("unencrypted");
  expect(readdirSync(host.sandbox.root)).not.toContain("new");
});

test("a host starts and works while the server says nothing, and can leave", async () => {
  await host.stop();
  await server.kill();
  const silent = createServer((socket) => socket.on("error", () => {}).resume());
  await once(silent.listen(server.port, "127.0.0.1"), "listening");
  onTestFinished(() => void silent.close());

  await host.restart();
  const chat = await host.openChat();
  await chat.send("Hello");

  expect((await status())?.problem).toContain("Not connected.");
  expect((await host.client.request("x-hostler/leaveFleet")).problem).toContain("The server was away");
  expect(await status()).toBeNull();
});

test("a host that has joined none loads nothing of a fleet", async () => {
  const folder = host.sandbox.folder();
  const [hook, loaded] = [join(folder, "hook.cjs"), join(folder, "loaded")];
  writeFileSync(
    hook,
    `const { appendFileSync, readFileSync } = require("node:fs");
     const { prototype } = require("node:module");
     const { load } = prototype;
     prototype.load = function (file) {
       if (/JS\\.API|fleet\\.cards/.test(readFileSync(file, "utf8"))) appendFileSync(${JSON.stringify(loaded)}, file);
       return load.call(this, file);
     };`,
  );
  writeFileSync(loaded, "");
  const single = await hostForTest({ env: { NODE_OPTIONS: `--require=${hook}` } });

  expect((await single.run(["run", "--agent", "demo", "--machine", "any", "Hello"])).code).toBe(0);
  expect((await single.run(["run", "--machine", "build", "Hello"])).stderr).toContain("has not joined a fleet");
  expect(readFileSync(loaded, "utf8")).toBe("");

  await expect(joinWith({}, single)).rejects.toThrow("Cannot join");
  expect(readFileSync(loaded, "utf8")).not.toBe("");
});

async function freePort(): Promise<number> {
  const probe = createServer();
  await once(probe.listen(0, "127.0.0.1"), "listening");
  const { port } = probe.address();
  await once(probe.close(), "close");
  return port;
}
