import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { RUNTIME_PACKAGES, runtimeNameOf, Runtimes } from "../../../src/agents/runtimes.ts";
import { tempFolder } from "../temp-folder.ts";

const { claude, opencode } = RUNTIME_PACKAGES;
const BUILD = "opencode-any-platform";

function writePackage(folder: string, manifest: object, files: Record<string, string> = {}): void {
  for (const [name, content] of Object.entries({ "package.json": JSON.stringify(manifest), ...files })) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
}

/** Points the real npm at a loopback registry that has a small stand-in for OpenCode. */
async function useRegistry({ withBuild = true, onRequest = () => true } = {}): Promise<void> {
  const manifests = [
    {
      name: opencode.packageName,
      version: opencode.version,
      optionalDependencies: { [BUILD]: "1.0.0" },
      scripts: { postinstall: "exit 1" },
    },
    ...(withBuild ? [{ name: BUILD, version: "1.0.0" }] : []),
  ];
  const routes = new Map<string, string | Buffer>();
  const server = createServer((request, response) => {
    if (onRequest()) response.writeHead(routes.has(request.url) ? 200 : 404).end(routes.get(request.url));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${server.address().port}`;
  for (const manifest of manifests) {
    const folder = tempFolder();
    writePackage(join(folder, "package"), manifest);
    const versions = { [manifest.version]: { ...manifest, dist: { tarball: `${url}/${manifest.name}.tgz` } } };
    routes.set(`/${manifest.name}`, JSON.stringify({ name: manifest.name, versions }));
    routes.set(`/${manifest.name}.tgz`, execFileSync("tar", ["cz", "package"], { cwd: folder }));
  }
  vi.stubEnv("npm_config_registry", url);
  vi.stubEnv("npm_config_noproxy", "127.0.0.1");
  vi.stubEnv("npm_config_cache", tempFolder());
  vi.stubEnv("npm_config_userconfig", join(tempFolder(), "npmrc"));
  onTestFinished(() => {
    vi.unstubAllEnvs();
    server.close().closeAllConnections();
  });
}

test("a runtime is known by the names that people type", () => {
  expect(["Claude", "COPILOT", "copilotcli", "demo", "constructor"].map(runtimeNameOf)).toEqual([
    "claude",
    "copilotcli",
    "copilotcli",
    undefined,
    undefined,
  ]);
});

test("a missing runtime says how to get it, and loads as a module once npm has put it there", async () => {
  const folder = tempFolder();
  const runtimes = new Runtimes(folder);
  await expect(runtimes.load("claude", claude.packageName)).rejects.toMatchObject({
    kind: "notInstalled",
    message: expect.stringContaining("hostler agents add claude"),
  });

  const exports = { ".": { require: "./sdk.cjs", import: { types: "./sdk.d.ts", default: "./sdk.mjs" } } };
  writePackage(join(folder, "node_modules", claude.packageName), { exports }, { "sdk.mjs": "export const esm = true" });
  writePackage(join(folder, "node_modules", "build"), {});

  expect(await runtimes.load("claude", claude.packageName)).toMatchObject({ esm: true });
  expect(runtimes.packageFolder("claude", "build")).toBe(join(folder, "node_modules", "build"));
  expect(() => runtimes.packageFolder("claude", "other-build")).toThrow("The claude runtime lacks other-build.");
});

test("installing replaces an old version, keeps the others, runs no script and ignores npm's inherited options", async () => {
  await useRegistry();
  const [folder, elsewhere] = [tempFolder(), tempFolder()];
  const inherited = { global: "true", prefix: elsewhere, omit: "optional", dry_run: "true", ignore_scripts: "false" };
  for (const [name, value] of Object.entries(inherited)) vi.stubEnv(`npm_config_${name}`, value);
  writePackage(join(folder, "node_modules", claude.packageName), { version: "0.1.0" });
  writePackage(join(folder, "node_modules", opencode.packageName), { version: "0.1.0" });
  const runtimes = new Runtimes(folder);
  const progress = [];

  await runtimes.install("opencode", (line) => progress.push(line));

  expect(["claude", "opencode"].map((name) => runtimes.installedVersion(name))).toEqual(["0.1.0", opencode.version]);
  expect(readdirSync(runtimes.packageFolder("opencode", BUILD))).toEqual(["package.json"]);
  expect([progress[0], progress.at(-1)]).toEqual([
    expect.stringContaining(folder),
    expect.stringMatching(/^Installed/),
  ]);
  expect([readdirSync(folder), readdirSync(elsewhere)]).toEqual([["node_modules"], []]);
});

test("a failed install says why in one line, and leaves the old version", async () => {
  await useRegistry({ withBuild: false });
  const folder = tempFolder();
  writePackage(join(folder, "node_modules", opencode.packageName), { version: "0.1.0" });
  const runtimes = new Runtimes(folder);

  await expect(runtimes.install("opencode", () => {})).rejects.toThrow(/^Could not install .*fetched no build.*$/);
  await expect(runtimes.install("codex", () => {})).rejects.toThrow(/^Could not install .*npm says: 404.*$/);
  vi.stubEnv("PATH", folder);
  await expect(runtimes.install("codex", () => {})).rejects.toThrow(/npm could not be run/);

  expect(["codex", "opencode"].map((name) => runtimes.installedVersion(name))).toEqual([undefined, "0.1.0"]);
});

test("an install that was killed does not count, and the next one clears it away", async () => {
  const folder = tempFolder();
  let installer;
  await useRegistry({
    onRequest() {
      if (installer.signalCode) return true;
      process.kill(-installer.pid, "SIGKILL");
      return false;
    },
  });
  installer = spawn(process.execPath, ["--import", "tsx", "scripts/install-runtimes.ts", folder], { detached: true });
  await once(installer, "exit");
  const runtimes = new Runtimes(folder);
  expect(runtimes.isInstalled("claude")).toBe(false);
  expect(readdirSync(folder)).toHaveLength(2);

  await runtimes.install("opencode", () => {});

  expect(readdirSync(folder)).toEqual(["node_modules"]);
});
