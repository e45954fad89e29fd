// Says why an agent's process is gone.
import type { ChildProcessWithoutNullStreams } from "node:child_process";
import { existsSync } from "node:fs";
import { basename } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { errnoOf, messageOf } from "../../protocol/errors.ts";
import type { AgentFailure } from "../events.ts";

const STDERR_TAIL_BYTES = 2000;
const DRAIN_MS = 500;

/** Resolves once the process has gone and its last output has been read. */
export function reportExit(child: ChildProcessWithoutNullStreams, command: string, cwd: string): Promise<AgentFailure> {
  let tail = Buffer.alloc(0);
  child.stderr.on("data", (chunk: Buffer | string) => {
    tail = Buffer.concat([tail, Buffer.from(chunk)]).subarray(-STDERR_TAIL_BYTES);
  });

  return new Promise((resolve) => {
    child.on("error", (error) => resolve(startFailure(error, command, cwd)));
    child.once("exit", (code, signal) => {
      const report = (): void => {
        clearTimeout(timer);
        const ending = signal ? `was ended by ${signal}` : `exited with code ${code}`;
        const said = stripVTControlCharacters(tail.toString()).trim();
        resolve({ kind: "crashed", message: `${basename(command)} ${ending}${said ? `: ${said}` : "."}` });
      };
      // A descendant may hold the pipes open, and then they never close.
      const timer = setTimeout(report, DRAIN_MS);
      child.once("close", report);
    });
  });
}

export function startFailure(error: unknown, command: string, cwd: string): AgentFailure {
  // The system reports a missing folder and a missing program with the same code.
  if (!existsSync(cwd)) return { kind: "failed", message: `The folder ${cwd} does not exist.` };
  const cure = "or correct the agent's `command` in config.jsonc";
  switch (errnoOf(error)) {
    case "ENOENT":
      return { kind: "notInstalled", message: `The program ${command} was not found. Install it, ${cure}.` };
    case "EACCES":
      return { kind: "failed", message: `The program ${command} may not be run. Make it executable, ${cure}.` };
    default:
      return { kind: "failed", message: `The program ${command} could not start: ${messageOf(error)}` };
  }
}
