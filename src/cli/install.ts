// Installing an agent's runtime on this machine.
import { RUNTIME_PACKAGES, type RuntimeName, runtimeNameOf, Runtimes } from "../agents/runtimes.ts";
import { oneLine } from "../client/harmless.ts";
import type { Client } from "../client/index.ts";
import { runtimesFolder } from "../config/folders.ts";
import { ask, isYes } from "./input.ts";
import { note } from "./output.ts";

export const installRuntime = (name: RuntimeName): Promise<void> =>
  new Runtimes(runtimesFolder(process.env)).install(name, (line) => note(oneLine(line)));

/** Throws the host's advice if the agent's runtime is missing and the person does not install it here and now. */
export async function ensureInstalled(client: Client, agent: string): Promise<void> {
  const name = runtimeNameOf(agent);
  if (!name || new Runtimes(runtimesFolder(process.env)).isInstalled(name)) return;
  // The host has the last word: its settings may name a program that is installed elsewhere.
  const statusOf = async (check: boolean) =>
    (await client.request("x-hostler/agents", { provider: name, check })).agents[0];
  if ((await statusOf(false))?.state === "ready") return;
  const status = await statusOf(true);
  if (status?.state !== "notInstalled") return;

  const question = `${status.displayName} is not installed. Install it now, about ${RUNTIME_PACKAGES[name].megabytes} MB? (y/N)`;
  if (!isYes(await ask(question))) throw new Error(status.problem);
  await installRuntime(name);
  await statusOf(true);
}
