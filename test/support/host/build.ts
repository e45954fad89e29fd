// Global set-up: installs the product in a project of this run's own, laid out as npm would, but with no download.
import { cpSync, mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import packageJson from "../../../package.json" with { type: "json" };
import { build } from "../../../scripts/build.ts";

const root = join(import.meta.dirname, "../../..");

export default async function buildOnce() {
  // Every project that needs the build calls this; the first does the work.
  if (process.env.HOSTLER_TEST_BUILD) return undefined;
  // Outside the checkout, where a package that is missing from `dependencies` cannot be found by luck.
  const project = realpathSync(mkdtempSync(join(tmpdir(), "hostler-install-")));
  const remove = () => rmSync(project, { recursive: true, force: true });
  try {
    process.env.HOSTLER_TEST_BUILD = await install(join(project, "node_modules"));
  } catch (error) {
    remove();
    throw error;
  }
  process.env.HOSTLER_TEST_PROJECT = project;
  return remove;
}

/** Returns the installed `dist` folder. */
async function install(modules: string): Promise<string> {
  const { name, files, bin, dependencies } = packageJson;
  const installed = join(modules, name);
  const dist = join(installed, "dist");
  await build(dist);
  for (const path of ["package.json", ...files.filter((each) => each !== "dist")]) {
    cpSync(join(root, path), join(installed, path), { recursive: true });
  }
  for (const [command, path] of Object.entries(bin)) link(join(installed, path), join(modules, ".bin", command));
  for (const each of Object.keys(dependencies)) link(join(root, "node_modules", each), join(modules, each));
  return dist;
}

function link(target: string, path: string): void {
  mkdirSync(dirname(path), { recursive: true });
  symlinkSync(target, path);
}
