// `hostler vscode`, on real files and against a real host.
import { chmodSync, existsSync, linkSync, lstatSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { statSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { parse } from "jsonc-parser";
import { expect, onTestFinished, test } from "vitest";
import { settingsLocations } from "../../src/cli/vscode/locations.ts";
import { Command, hostForTest, Sandbox, writeFile } from "../support/host/index.ts";
import { Wire } from "../support/host/wire.ts";

const HOSTS = "chat.workspaceRemoteAgentHosts";
const MINE = '\ufeff{\r\n\t// Mine.\r\n\t"editor.tabSize": 2,\r\n}\r\n';

const read = (file: string) => readFileSync(file, "utf8");
const modeOf = (file: string) => statSync(file).mode & 0o777;
const locationsIn = ({ home, env }: Sandbox) => settingsLocations(process.platform, home, env);

test("it starts a host, and gives every installed VS Code an entry that connects to it", async () => {
  const sandbox = new Sandbox();
  const run = (...args: string[]) => new Command(args, { cwd: sandbox.root, env: sandbox.env }).finished;
  onTestFinished(async () => {
    await run("stop");
    sandbox.remove();
  });
  const [used, fresh, absent] = locationsIn(sandbox);
  writeFile(used, MINE);
  mkdirSync(dirname(fresh), { recursive: true });

  const { code, stdout, stderr } = await run("vscode");

  expect(code).toBe(0);
  for (const file of [used, fresh]) {
    const [{ address, connectionToken }] = parse(read(file))[HOSTS];
    await Wire.initialized({ url: address, token: connectionToken });
    expect(stdout).toContain(file);
    expect(stdout + stderr).not.toContain(connectionToken);
  }
  expect(modeOf(fresh)).toBe(0o600);
  expect(existsSync(dirname(absent))).toBe(false);

  await run("stop");
  await run("vscode", "--remove");
  expect(read(used)).toBe(MINE);
  expect((await run("status")).code).toBe(3);
});

test("the file keeps its mode and its links, and a second run does not touch it", async () => {
  const host = await hostForTest();
  const real = join(host.sandbox.project(), "settings.json");
  const link = join(host.sandbox.root, "link.json");
  writeFileSync(real, '{ "chat.disableAIFeatures": true }');
  chmodSync(real, 0o640);
  symlinkSync(real, link);

  const first = await host.run(["vscode", "--settings", "link.json"]);
  const { ino, mtimeMs } = statSync(real);
  const second = await host.run(["vscode", "--settings", "link.json"]);

  expect(read(real)).toContain(host.token);
  expect(lstatSync(link).isSymbolicLink()).toBe(true);
  expect(modeOf(real)).toBe(0o640);
  expect(readdirSync(dirname(real)).sort()).toEqual([".git", "README.md", "settings.json"]);
  expect(first.stderr).toMatch(/Do not commit the token/);
  expect(first.stderr).toContain('will not connect while it has "chat.disableAIFeatures": true');
  expect(second.stdout).toMatch(/already has/);
  expect(statSync(real)).toMatchObject({ ino, mtimeMs });

  const twin = join(host.sandbox.root, "twin.json");
  linkSync(real, twin);
  await host.run(["vscode", "--remove", "--settings", twin]);
  expect(read(real)).toBe('{ "chat.disableAIFeatures": true }');
});

test("with --print, or with no VS Code, it prints the settings and writes nothing", async () => {
  const host = await hostForTest();
  const entry = { name: "Hostler", address: host.url, connectionToken: host.token };

  const notFound = await host.run(["vscode"]);
  const [file] = locationsIn(host.sandbox);
  writeFile(file, MINE);
  const printed = await host.run(["vscode", "--print"]);
  const remote = await host.run(["vscode", "--print", "--data", "none", "--url", `${host.url}/?tkn=${host.token}`]);

  expect(notFound.stderr).toMatch(/No VS Code was found/);
  expect(JSON.parse(printed.stdout)[HOSTS]).toEqual([entry]);
  expect(notFound.stdout).toBe(printed.stdout);
  expect(JSON.parse(remote.stdout)[HOSTS]).toEqual([{ ...entry, name: `Hostler ${new URL(host.url).host}` }]);
  expect(read(file)).toBe(MINE);
});

test.each([
  ["a syntax error", Buffer.from('{\n  "a": 1\n  "b": 2\n}'), /settings.json:3: .*comma/],
  ["UTF-16", Buffer.from("\ufeff{}", "utf16le"), /Save the file as UTF-8/],
])("one file with %s stops it before any is changed", async (_, bytes, message) => {
  const host = await hostForTest();
  const [good, broken] = locationsIn(host.sandbox);
  writeFile(good, MINE);
  mkdirSync(dirname(broken), { recursive: true });
  writeFileSync(broken, bytes);

  const { code, stderr } = await host.run(["vscode"]);

  expect([code, stderr]).toEqual([1, expect.stringMatching(message)]);
  expect([read(good), readFileSync(broken)]).toEqual([MINE, bytes]);
});
