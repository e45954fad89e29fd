// Makes sure that the browser tests have a Chromium. As root on Debian it installs one; otherwise it says what to do.
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { findChromium, NO_CHROMIUM } from "../test/support/web/chromium.ts";

const canInstall = process.getuid?.() === 0 && existsSync("/usr/bin/apt-get") && !process.env.CHROMIUM_PATH;

if (!findChromium() && canInstall) {
  const options = { stdio: "inherit", env: { ...process.env, DEBIAN_FRONTEND: "noninteractive" } } as const;
  execFileSync("apt-get", ["update", "-qq"], options);
  execFileSync("apt-get", ["install", "-qq", "--no-install-recommends", "chromium", "fonts-liberation"], options);
}
if (!findChromium()) {
  console.error(NO_CHROMIUM);
  process.exitCode = 1;
}
