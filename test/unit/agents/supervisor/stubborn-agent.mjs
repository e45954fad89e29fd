// An agent that ignores SIGTERM and its closed stdin, and hides a descendant in each way that can be traced.
// Prints all their pids as one line of JSON, once every one of them ignores SIGTERM.
import { spawn } from "node:child_process";
import { once } from "node:events";

process.on("SIGTERM", () => {});
setInterval(() => {}, 60_000);

async function start(script, options) {
  const child = spawn("/bin/sh", ["-c", `trap "" TERM HUP; ${script}`], options);
  const [pid] = await once(child.stdout, "data");
  return Number(pid);
}

const CHILD = "echo $$; exec /bin/sleep 120";
const ORPHAN = "/bin/sleep 120 & echo $!";
const descendants = await Promise.all([
  start(ORPHAN, { detached: true }), // found by its mark alone
  start(CHILD, { detached: true, env: {} }), // by its parent alone
  start(ORPHAN, { env: {} }), // by its session alone
]);
console.log(JSON.stringify([process.pid, ...descendants]));
