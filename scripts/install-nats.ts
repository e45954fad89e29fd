// Makes sure that the fleet tests have a nats-server. On Debian it unpacks the package, which starts no service.
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync } from "node:fs";
import { findNats, NO_NATS, UNPACKED } from "../test/support/fleet/nats-program.ts";

if (!findNats() && existsSync("/usr/bin/apt-get")) {
  mkdirSync(UNPACKED, { recursive: true });
  const options = { stdio: "inherit", cwd: UNPACKED } as const;
  if (process.getuid?.() === 0) execFileSync("apt-get", ["update", "-qq"], options);
  execFileSync("apt-get", ["download", "-qq", "nats-server"], options);
  const [archive = ""] = readdirSync(UNPACKED).filter((name) => name.endsWith(".deb"));
  execFileSync("dpkg-deb", ["--extract", archive, "."], options);
}
if (!findNats()) {
  console.error(NO_NATS);
  process.exitCode = 1;
}
