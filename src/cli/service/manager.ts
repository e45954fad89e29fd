// What systemd and launchd have in common.
import { spawnSync } from "node:child_process";

export interface ServicePlan {
  /** The program, by its absolute path, and its arguments. */
  command: string[];
  env: Record<string, string>;
  dataFolder: string;
  /** For a comment in the file. It is plain ASCII. */
  mark: string;
}

export interface ServiceManager {
  name: "systemd" | "launchd";
  file: string;
  render(plan: ServicePlan): string;
  /** Throws unless the manager answers for this user. */
  check(): void;
  /** Starts what the file now says, and again at each login. */
  enable(): void;
  start(): void;
  /** Stops it, and keeps it from starting at login. */
  disable(): void;
  /** Where a host that fails to start says why. */
  outputAdvice(dataFolder: string): string;
  /** What else a person should know once it runs. */
  afterword?: string;
}

const TIMEOUT_MS = 60_000;

/** Throws what the program said, if it fails. */
export function control(program: string, ...args: string[]): void {
  const { error, status, stderr } = spawnSync(program, args, {
    encoding: "utf8",
    stdio: ["ignore", "ignore", "pipe"],
    timeout: TIMEOUT_MS,
  });
  if (status !== 0) throw new Error(`\`${[program, ...args].join(" ")}\` failed: ${error?.message ?? stderr.trim()}`);
}
