// Faults of the machine that need no privilege, and touch only a test's own host.
import { execFileSync } from "node:child_process";
import { hash } from "node:crypto";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "@photostructure/sqlite";
import type { Settings } from "../../../src/config/settings.ts";
import { hostForTest, Sandbox, type TestHost } from "./index.ts";
import { jobAgent } from "./job-agent.ts";

/** A host process with the job agent. Its chats work in plain folders. */
export async function hostWithJobs(settings?: Settings, env?: Record<string, string>, sandbox = new Sandbox()) {
  const agent = jobAgent(sandbox, settings);
  const host = await hostForTest({ sandbox, env });
  const open = (name = "jobs", folder = sandbox.folder()) => host.openChat({ agent: name, folder, level: "full" });
  const problem = async () => (await host.client.request("x-hostler/status")).problem;
  return { host, agent, open, problem };
}

/** Lowers a soft limit of the running host, which binds root too. Returns the function that puts it back. */
export function limit(host: TestHost, resource: "fsize" | "nofile", value: number): () => void {
  const prlimit = (...args: string[]) =>
    execFileSync("prlimit", ["--pid", String(host.process.child.pid), ...args], { encoding: "utf8" }).trim();
  const before = prlimit(`--${resource}`, "--output=SOFT", "--noheadings", "--raw");
  prlimit(`--${resource}=${value}:`);
  return () => void prlimit(`--${resource}=${before}:`);
}

export const databaseIn = (sandbox: Sandbox): string => join(sandbox.data, "hostler.db");

export function withDatabase<Result>(file: string, use: (database: InstanceType<typeof DatabaseSync>) => Result) {
  const database = new DatabaseSync(file, { timeout: 30_000 });
  try {
    return use(database);
  } finally {
    database.close();
  }
}

export const digestOf = (file: string): string => hash("sha256", readFileSync(file));

export const filesHolding = (folder: string, text: string): string[] =>
  readdirSync(folder).filter((name) => {
    const file = join(folder, name);
    return statSync(file).isFile() && readFileSync(file).includes(text);
  });
