import { existsSync } from "node:fs";
import { oneLine } from "../../client/harmless.ts";
import { dataFolder } from "../../config/folders.ts";
import { settingsFileIn } from "../../config/load-settings.ts";
import { messageOf } from "../../protocol/errors.ts";
import type { HostOptions } from "../connection.ts";
import { checkAgentsAlone } from "../doctor/agents.ts";
import { type Finding, ok, problem } from "../doctor/finding.ts";
import { checkHost } from "../doctor/host.ts";
import { checkDataFolder, checkGit, checkPort, checkSettings } from "../doctor/machine.ts";
import { checkService } from "../doctor/service.ts";
import { ExitCode } from "../exit.ts";
import { alignColumns, paint, printJson, type Style } from "../output.ts";
import { serviceOf } from "../service/service.ts";

const STYLES: Record<Finding["state"], Style> = { ok: "green", warning: "yellow", problem: "red" };
const LINGER_MS = 2000;

export async function main(options: HostOptions & { json?: boolean }): Promise<number> {
  const findings = await examine(options);
  const isWell = findings.every(({ state }) => state !== "problem");
  if (options.json) printJson({ ok: isWell, findings });
  else {
    const lines = alignColumns(findings.map(({ state, check, message }) => [state, check, message].map(oneLine)));
    for (const [index, { state }] of findings.entries()) {
      process.stdout.write(`${paint(process.stdout, STYLES[state], state)}${lines[index]?.slice(state.length)}\n`);
    }
  }
  // An agent's SDK may have left a timer or a socket behind.
  setTimeout(() => process.exit(), LINGER_MS).unref();
  return isWell ? ExitCode.ok : ExitCode.failed;
}

async function examine(options: HostOptions): Promise<Finding[]> {
  const folder = dataFolder(options.data, process.env);
  const running = await checkHost(options, folder);
  if (options.url) return [...(running?.host ?? []), ...(running?.agents ?? [])];

  const service = serviceOf(folder);
  const settings = await checkSettings(folder, running || service ? undefined : process.env);
  const file = settingsFileIn(folder);
  const agents =
    running?.agents ??
    (await checkAgentsAlone(settings.state !== "problem" && existsSync(file) ? file : undefined).catch(
      (error: unknown) => [problem("agents", `They could not be checked: ${messageOf(error)}`)],
    ));
  return [
    checkDataFolder(folder),
    settings,
    checkGit(),
    ...(service ? [checkService(service, folder, options)] : []),
    ...(running?.host ?? [ok("host", "None runs. The next command starts one."), await checkPort()]),
    ...agents,
  ];
}
