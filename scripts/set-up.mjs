// Installs the dependencies if they are missing or stale. Plain JavaScript, since it runs before any are there.
import { execSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";

const stamp = "node_modules/.set-up";
const lockDigest = createHash("sha256").update(readFileSync("package-lock.json")).digest("hex");

if (!existsSync(stamp) || readFileSync(stamp, "utf8") !== lockDigest) {
  execSync("npm install --include=dev --ignore-scripts --no-save --no-audit --no-fund", { stdio: "inherit" });
  writeFileSync(stamp, lockDigest);
}
