// Codex skips its approval request for whatever the user's rules allow, and has no switch to ignore those rules. Nor
// can the answer to that request carry a reason. A PreToolUse hook has neither fault, so one asks here about each call.
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { messageOf } from "../../protocol/errors.ts";
import type { JsonObject } from "../../protocol/state.ts";
import { AgentError, type PermissionDecision } from "../agent.ts";
import type { Hook, HookInput } from "./wire.ts";

/** Codex lets a call through when its hook times out, and a person may take days to answer. */
const HOOK_TIMEOUT_SECONDS = 365 * 24 * 60 * 60;

/** Exit code 2 blocks the call and gives stderr to the model. Any other failure would let the call through. */
const HOOK_SCRIPT = `
process.exitCode = 2;
const request = require("node:http").request(process.env.HOSTLER_GATE_URL, { method: "POST", agent: false });
request.on("error", (error) => console.error("The host could not be asked: " + error.message));
request.on("response", (response) => {
  if (response.statusCode === 204) process.exitCode = 0;
  response.pipe(process.stderr);
});
process.stdin.pipe(request);
`;

// All that varies travels in the environment, so nothing needs quoting for a shell.
const HOOK_COMMAND = '"$HOSTLER_GATE_NODE" -e "$HOSTLER_GATE_SCRIPT" || exit 2';
const WINDOWS_HOOK_COMMAND = "& $env:HOSTLER_GATE_NODE -e 'eval(process.env.HOSTLER_GATE_SCRIPT)'; exit $LASTEXITCODE";
const hookCommand = process.platform === "win32" ? WINDOWS_HOOK_COMMAND : HOOK_COMMAND;

/** The app server's arguments that declare the hook. */
export const GATE_ARGUMENTS = [
  "--enable",
  "hooks",
  "--config",
  `hooks.PreToolUse = [{ matcher = "^(Bash|apply_patch|mcp__.*)$", hooks = [{ type = "command", ` +
    `command = ${JSON.stringify(hookCommand)}, timeout = ${HOOK_TIMEOUT_SECONDS} }] }]`,
];

/** Listens on loopback until `signal` aborts. Returns the environment by which the hook finds it. */
export async function openGate(
  decide: (input: HookInput) => Promise<PermissionDecision>,
  signal: AbortSignal,
): Promise<Record<string, string>> {
  const secretPath = `/${randomBytes(24).toString("hex")}`;
  const answer = async (request: IncomingMessage): Promise<PermissionDecision> =>
    request.url === secretPath ? decide((await json(request)) as HookInput) : { allowed: false, reason: "Not found." };
  const server = createServer((request, response) => {
    answer(request).then(
      (decision) => {
        if (decision.allowed) response.writeHead(204).end();
        else response.writeHead(403).end(decision.reason.trim() || "Denied.");
      },
      (error: unknown) => response.writeHead(500).end(`The host could not decide: ${messageOf(error)}`),
    );
  });
  await once(server.listen({ host: "127.0.0.1", port: 0, signal }), "listening", { signal });
  const { port } = server.address() as AddressInfo;
  return {
    HOSTLER_GATE_NODE: process.execPath,
    HOSTLER_GATE_SCRIPT: HOOK_SCRIPT,
    HOSTLER_GATE_URL: `http://127.0.0.1:${port}${secretPath}`,
  };
}

/** The thread config that marks the hook as reviewed, without which Codex would not run it. */
export function gateConfig(hooks: Hook[]): JsonObject {
  const hook = hooks.find(({ command }) => command === hookCommand);
  if (!hook) {
    throw new AgentError(
      "failed",
      "Codex did not load the hook that enforces permission levels. Its managed requirements must allow hooks.",
    );
  }
  return { "hooks.state": { [hook.key]: { enabled: true, trusted_hash: hook.currentHash } } };
}
