// Global set-up: builds the product into a folder of this run's own, so that parallel runs never share a build.
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import { build } from "../../../scripts/build.ts";

export default async function buildOnce() {
  // Every project that needs the build calls this; the first does the work.
  if (process.env.HOSTLER_TEST_BUILD) return undefined;
  const builds = join(import.meta.dirname, "../../../.test-builds");
  mkdirSync(builds, { recursive: true });
  const folder = mkdtempSync(join(builds, "run-"));
  const remove = () => rmSync(folder, { recursive: true, force: true });
  try {
    await build(folder);
  } catch (error) {
    remove();
    throw error;
  }
  process.env.HOSTLER_TEST_BUILD = folder;
  return remove;
}
