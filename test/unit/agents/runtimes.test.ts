import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { RUNTIME_PACKAGES, runtimeNameOf, Runtimes } from "../../../src/agents/runtimes.ts";
import { registryForTest, STAND_IN_BUILD } from "../../support/npm-registry.ts";
import { tempFolder } from "../temp-folder.ts";

const { claude, opencode } = RUNTIME_PACKAGES;

function writePackage(folder: string, manifest: object, files: Record<string, string> = {}): void {
  for (const [name, content] of Object.entries({ "package.json": JSON.stringify(manifest), ...files })) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
}

async function useRegistry(options?: Parameters<typeof registryForTest>[0]): Promise<void> {
  for (const [name, value] of Object.entries(await registryForTest(options))) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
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
  expect(readdirSync(runtimes.packageFolder("opencode", STAND_IN_BUILD))).toEqual(["package.json"]);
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
