// Installs the runtimes that the tests and the type check need, in ./.runtimes or the folder given.
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { installPackage } from "../src/agents/install-package.ts";
import { RUNTIME_NAMES, RUNTIME_PACKAGES, Runtimes } from "../src/agents/runtimes.ts";

/** The tests import what it writes. The other runtimes come with their CLI. */
const COPILOT_CLI = { packageName: "@github/copilot", version: "1.0.102", megabytes: 190 };

const folder = process.argv[2] ?? ".runtimes";
const runtimes = new Runtimes(folder);

for (const name of RUNTIME_NAMES) {
  if (runtimes.installedVersion(name) !== RUNTIME_PACKAGES[name].version) await runtimes.install(name, console.log);
}

const modules = resolve(folder, "node_modules");
if (!existsSync(resolve(modules, COPILOT_CLI.packageName))) await installPackage(COPILOT_CLI, modules, console.log);
