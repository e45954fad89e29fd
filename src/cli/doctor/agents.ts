// Whether each agent is installed and signed in, which only its runtime can say.
import { copyFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { RUNTIME_PACKAGES, runtimeNameOf, Runtimes } from "../../agents/runtimes.ts";
import { type AgentStatus, type Client, connect } from "../../client/index.ts";
import { runtimesFolder } from "../../config/folders.ts";
import { settingsFileIn } from "../../config/load-settings.ts";
import { makeWorkFolder } from "../../config/work-folder.ts";
import { type Finding, ok, problem, warning } from "./finding.ts";

export async function checkAgents(client: Client, { isLocal = true } = {}): Promise<Finding[]> {
  const { agents, defaultAgent } = await client.request("x-hostler/agents", { check: true });
  return agents.map((agent) => judge(agent, agent.provider === defaultAgent, isLocal));
}

/** Asks a host that lives in this process, in a folder of its own, so that the real one may be in any state. */
export async function checkAgentsAlone(settingsFile: string | undefined): Promise<Finding[]> {
  const { startHost } = await import("../../app/index.ts");
  const dataFolder = await makeWorkFolder(tmpdir(), "hostler-doctor");
  try {
    if (settingsFile) await copyFile(settingsFile, settingsFileIn(dataFolder));
    const host = await startHost({ dataFolder, port: 0, env: { ...process.env, HOSTLER_TOKEN: undefined } });
    try {
      const client = await connect({ url: host.url, token: host.token, reconnect: false });
      return await checkAgents(client).finally(() => client.close());
    } finally {
      await host.close();
    }
  } finally {
    await rm(dataFolder, { recursive: true, force: true });
  }
}

/** Nobody needs every agent, so one that is missing or signed out is a problem only if it is the default. */
function judge({ provider, state, problem: cure = "" }: AgentStatus, isDefault: boolean, isLocal: boolean): Finding {
  const check = `agent ${provider}`;
  if (state !== "ready") return (isDefault || state === "failed" ? problem : warning)(check, cure);
  const name = isLocal ? runtimeNameOf(provider) : undefined;
  const version = name && new Runtimes(runtimesFolder(process.env)).installedVersion(name);
  if (!name || !version) return ok(check, "Ready.");
  const tested = RUNTIME_PACKAGES[name].version;
  return version === tested
    ? ok(check, `Ready, at ${version}.`)
    : warning(check, `It is at ${version}, and Hostler is tested with ${tested}. Run \`hostler agents add ${name}\`.`);
}
