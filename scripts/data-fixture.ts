// Writes a data folder with some of everything, and keeps it as the fixture of its format. Run it before a release
// that brings a new format. Format 1 is made by naming the `dist` folder of the release that had it.
import { resolve } from "node:path";
import { keepFixture } from "../test/upgrades/fixture.ts";
import { populate } from "../test/upgrades/populate.ts";
import { Sandbox } from "../test/support/host/sandbox.ts";
import { withBuild } from "./long-run.ts";

const [build] = process.argv.slice(2);
const sandbox = new Sandbox();
try {
  const shown = await (build ? populate(sandbox, resolve(build)) : withBuild(() => populate(sandbox)));
  console.log(`Wrote ${keepFixture(sandbox, shown)}`);
} finally {
  sandbox.remove();
}
