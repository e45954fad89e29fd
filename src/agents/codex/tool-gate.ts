// Codex skips its approval request for whatever the user's rules allow, and has no switch to ignore those rules. Nor
// can the answer to that request carry a reason. A PreToolUse hook has neither fault, so one asks here about each call.
import type { JsonObject } from "../../protocol/state.ts";
import { AgentError } from "../agent.ts";
import { GATE_COMMAND, POWERSHELL_GATE_COMMAND } from "../process/gate.ts";
import type { Hook } from "./wire.ts";

/** Codex lets a call through when its hook times out, and a person may take days to answer. */
const HOOK_TIMEOUT_SECONDS = 365 * 24 * 60 * 60;

const hookCommand = process.platform === "win32" ? POWERSHELL_GATE_COMMAND : GATE_COMMAND;

/** The app server's arguments that declare the hook. */
export const GATE_ARGUMENTS = [
  "--enable",
  "hooks",
  "--config",
  `hooks.PreToolUse = [{ matcher = "^(Bash|apply_patch|mcp__.*)$", hooks = [{ type = "command", ` +
    `command = ${JSON.stringify(hookCommand)}, timeout = ${HOOK_TIMEOUT_SECONDS} }] }]`,
];

export const isGate = ({ command }: Hook): boolean => command === hookCommand;

/** The thread config that marks the hook as reviewed, without which Codex would not run it. */
export function gateConfig(hooks: Hook[]): JsonObject {
  const hook = hooks.find(isGate);
  if (!hook) {
    throw new AgentError(
      "failed",
      "Codex did not load the hook that enforces permission levels. Its managed requirements must allow hooks.",
    );
  }
  return { "hooks.state": { [hook.key]: { enabled: true, trusted_hash: hook.currentHash } } };
}
