import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

/** Where the set-up unpacks Debian's package. */
export const UNPACKED = join(import.meta.dirname, "../../../.runtimes/nats");
export const NO_NATS = "The fleet tests need nats-server 2.9 or later on PATH. Install it: brew install nats-server.";

export function findNats(): string | undefined {
  const folders = [...process.env.PATH!.split(delimiter), "/usr/sbin", join(UNPACKED, "usr/sbin")];
  return folders.map((folder) => join(folder, "nats-server")).find(existsSync);
}
