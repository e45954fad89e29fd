// A host in a sandbox of its own, with a client and the `hostler` command.
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import type { Client } from "../../src/client/index.ts";
import { builtCli } from "../../test/support/host/command.ts";
import { Sandbox } from "../../test/support/host/sandbox.ts";
import { connectTo } from "../load/clients.ts";
import { HostProcess } from "../load/host-process.ts";

export interface Site {
  sandbox: Sandbox;
  host: HostProcess;
  client: Client;
}

export async function withSandbox<Result>(use: (sandbox: Sandbox) => Promise<Result>): Promise<Result> {
  const sandbox = new Sandbox();
  try {
    return await use(sandbox);
  } finally {
    sandbox.remove();
  }
}

/** It fails if the host has logged an error. */
export async function withHostIn<Result>(sandbox: Sandbox, use: (site: Site) => Promise<Result>): Promise<Result> {
  const host = await HostProcess.start(sandbox);
  try {
    const client = await connectTo(host.address);
    const result = await use({ sandbox, host, client }).finally(() => client.close());
    if (host.errors().length > 0) throw new Error(`The host logged: ${host.errors()[0]}`);
    return result;
  } finally {
    await host.stop();
  }
}

export const withHost = <Result>(use: (site: Site) => Promise<Result>, prepare?: (sandbox: Sandbox) => void) =>
  withSandbox((sandbox) => (prepare?.(sandbox), withHostIn(sandbox, use)));

/** Resolves once the search index has taken in every turn. */
export async function indexed(client: Client): Promise<void> {
  while ((await client.request("x-hostler/search", { query: "0" })).indexing === "underWay");
}

/** Resolves with the program's output. It rejects unless the program succeeds. */
export async function run({ env, root }: Sandbox, program: string, args: string[], cwd = root): Promise<string> {
  const running = promisify(execFile)(program, args, { env, cwd, maxBuffer: Infinity });
  running.child.stdin!.end();
  return (await running).stdout;
}

export const hostler = (sandbox: Sandbox, ...args: string[]) => run(sandbox, process.execPath, [builtCli(), ...args]);
