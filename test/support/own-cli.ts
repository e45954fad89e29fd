// Runs an agent's own CLI as a person would, in a rig's sandbox and against its model.
import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { Runtimes } from "../../src/agents/runtimes.ts";
import type { Profile } from "./agents/index.ts";
import type { Rig } from "./rig.ts";

export async function runOwnCli(rig: Rig, agent: Profile, cwd: string, prompt: string, resuming: string[] = []) {
  const { program, headless, env } = agent.ownCli;
  const settings = JSON.parse(readFileSync(join(rig.host.sandbox.data, "config.jsonc"), "utf8"));
  const running = promisify(execFile)(
    program(new Runtimes(rig.host.env.HOSTLER_RUNTIMES)),
    headless(prompt, resuming),
    {
      cwd,
      env: { ...rig.host.env, ...settings.agents[agent.id].env, ...env?.(rig.model.url) },
    },
  );
  running.child.stdin!.end();
  await running;
}
