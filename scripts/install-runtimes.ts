// Installs the runtimes that the tests and the type check need, in ./.runtimes or the folder given.
import { RUNTIME_NAMES, RUNTIME_PACKAGES, Runtimes } from "../src/agents/runtimes.ts";

const runtimes = new Runtimes(process.argv[2] ?? ".runtimes");

for (const name of RUNTIME_NAMES) {
  if (runtimes.installedVersion(name) !== RUNTIME_PACKAGES[name].version) await runtimes.install(name, console.log);
}
