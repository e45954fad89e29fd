// Global set-up of the browser tests: adds the web UI to this run's build.
import { buildWeb } from "../../../scripts/build-web.ts";
import { findChromium, NO_CHROMIUM } from "./chromium.ts";

export default async function setUp() {
  if (!findChromium()) throw new Error(NO_CHROMIUM);
  await buildWeb(process.env.HOSTLER_TEST_BUILD!);
}
