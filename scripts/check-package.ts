// Installs the committed HEAD in each way that the README offers, outside the checkout, and runs it.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";

const MAX_TARBALL_BYTES = 10 * 1024 * 1024;
const CONSUMER = `
import { connect, reduce, type ChatState } from "hostler/client";
import { type Agent, startHost } from "hostler/host";
export const read = (state: ChatState): number => reduce("chat", state, { type: "chat/isReadChanged", isRead: true }).status;
export const open = async (agent: Agent) => connect(await startHost({ agents: { agent } }));
`;

const root = fileURLToPath(new URL("..", import.meta.url));
const scratch = mkdtempSync(join(tmpdir(), "hostler-package-"));
const gitUrl = `git+${pathToFileURL(root).href}`;
// `npm run` exports settings that point at this checkout.
const inherited = Object.entries(process.env).filter(
  ([name]) => !/^(npm_(package|lifecycle|config_local_prefix)|HOSTLER_)/.test(name),
);
const env = {
  ...Object.fromEntries(inherited),
  HOSTLER_DATA: join(scratch, "data"),
  HOSTLER_RUNTIMES: join(scratch, "runtimes"),
};

function folder(name: string): string {
  mkdirSync(join(scratch, name));
  return join(scratch, name);
}

const run = (cwd: string, command: string, ...args: string[]): string =>
  execFileSync(command, args, { cwd, env, encoding: "utf8", stdio: ["ignore", "pipe", "pipe"] });

function checkDemo(label: string, cwd: string, command: string, ...args: string[]): void {
  try {
    assert.match(run(cwd, command, ...args, "run", "--agent", "demo", "hello"), /scripted/);
  } finally {
    run(cwd, command, ...args, "stop");
  }
  console.log(`${label}: the demo answered`);
}

try {
  const packed = folder("packed");
  const tarball = join(packed, run(packed, "npm", "pack", "--silent", gitUrl).trim());
  const { size } = statSync(tarball);
  assert.ok(size < MAX_TARBALL_BYTES, `The tarball has ${size} bytes.`);
  assert.match(run(packed, "tar", "tf", tarball), /dist\/web\/index\.html/);
  run(packed, "npm", "install", "--global", "--prefix", packed, tarball);
  checkDemo(`The tarball (${Math.round(size / 1024)} KB), installed globally`, packed, join(packed, "bin", "hostler"));

  const project = folder("project");
  run(project, "npm", "install", gitUrl);
  checkDemo("npm install <git URL>", project, join(project, "node_modules", ".bin", "hostler"));

  writeFileSync(join(project, "consumer.mts"), CONSUMER);
  const types = ["--typeRoots", join(root, "node_modules", "@types"), "--types", "node"];
  run(
    project,
    join(root, "node_modules", ".bin", "tsc"),
    "--noEmit",
    "--strict",
    "--module",
    "nodenext",
    ...types,
    "consumer.mts",
  );
  console.log("The libraries' types check in another project");

  checkDemo("npx <git URL>", folder("npx"), "npx", "--yes", gitUrl);
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
