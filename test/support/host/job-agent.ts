// Sets a sandbox up for test/fixtures/job-agent.mjs, an agent with real processes and no model.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Settings } from "../../../src/config/settings.ts";
import type { Sandbox } from "./sandbox.ts";

const SCRIPT = join(import.meta.dirname, "../../fixtures/job-agent.mjs");

export function jobAgent(sandbox: Sandbox, settings: Settings = {}) {
  const notes = join(sandbox.root, "notes");
  const declared = (manners: string) => ({ command: process.execPath, args: [SCRIPT, notes, manners] });
  writeFileSync(notes, "");
  sandbox.writeSettings({ ...settings, agents: { jobs: declared("polite"), stubborn: declared("stubborn") } });
  return {
    /** `given ID` for each job that an agent got, and `ran ID` for each command that it was allowed. */
    notes: () => readFileSync(notes, "utf8").split("\n").filter(Boolean),
    /** Ends `job await ID`. */
    release: (id: string) => writeFileSync(`${notes}.${id}`, ""),
    /** Of the agents and their children. */
    pids: () => sandbox.processes().flatMap(({ pid, command }) => (/job-agent|sleep 600/.test(command) ? pid : [])),
  };
}
