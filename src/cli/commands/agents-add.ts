import { RUNTIME_NAMES, RUNTIME_PACKAGES, runtimeNameOf, Runtimes } from "../../agents/runtimes.ts";
import { runtimesFolder } from "../../config/folders.ts";
import { findHost, type HostOptions } from "../connection.ts";
import { usageError } from "../exit.ts";
import { installRuntime } from "../install.ts";
import { printResult } from "../output.ts";

export async function main(options: HostOptions & { json?: boolean }, spelling: string): Promise<void> {
  if (options.url) throw usageError("A runtime is installed on the host's own machine. Run this there, without --url.");
  const name = runtimeNameOf(spelling);
  if (!name) {
    const names = RUNTIME_NAMES.join(", ");
    throw usageError(`"${spelling}" cannot be installed. Choose from ${names}, or add an ACP agent to config.jsonc.`);
  }
  const { version } = RUNTIME_PACKAGES[name];
  if (new Runtimes(runtimesFolder(process.env)).installedVersion(name) === version) {
    return printResult(options, { name, version }, `${name} ${version} is installed already.`);
  }
  await installRuntime(name);

  // A running host would otherwise go on listing it as missing.
  const client = await findHost(options);
  const result = await client
    ?.request("x-hostler/agents", { provider: name, check: true })
    .finally(() => client.close());
  const problem = result?.agents[0]?.problem;
  printResult(options, { name, version, problem }, ...(problem ? [problem] : []));
}
