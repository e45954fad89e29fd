// The checks of a host that runs, or should.
import { type Client, messageOf } from "../../client/index.ts";
import { readHostRecord } from "../../config/host-record.ts";
import { isAlive } from "../../config/local-host.ts";
import { RESTART_HOST } from "../../config/restart-advice.ts";
import { findHost, type HostOptions } from "../connection.ts";
import { versionMismatch } from "../host-version.ts";
import { checkAgents } from "./agents.ts";
import { type Finding, ok, problem, warning } from "./finding.ts";

/** `agents` is absent if the host cannot say. */
export async function checkHost(
  options: HostOptions,
  folder: string,
): Promise<{ host: Finding[]; agents?: Finding[] } | undefined> {
  let client: Client | undefined;
  try {
    client = await findHost(options);
    if (!client) return checkSilentHost(folder);
    const { version, url, problem: fault, settings } = await client.request("x-hostler/status");
    const mismatch = versionMismatch(client, options);
    const host = [
      fault
        ? problem("host", fault.message)
        : mismatch
          ? warning("host", mismatch)
          : ok("host", `Hostler ${version} runs.`),
    ];
    host.push(ok("port", `The host listens at ${url}.`));
    // Without --url, the file itself is checked.
    if (options.url && settings?.mistake) host.push(problem("settings", settings.mistake));
    if (settings?.unset?.length) {
      const names = settings.unset.join(" and ");
      host.push(
        warning("environment", `The settings name ${names}, which the host lacks. Set that and ${RESTART_HOST}.`),
      );
    }
    return { host, agents: fault ? undefined : await checkAgents(client, { isLocal: !options.url }) };
  } catch (error) {
    return { host: [problem("host", `${messageOf(error)}${options.url ? "" : endAdvice(folder)}`)] };
  } finally {
    client?.close();
  }
}

function checkSilentHost(folder: string): { host: Finding[] } | undefined {
  const record = readHostRecord(folder);
  if (!record || !isAlive(record.pid)) return undefined;
  return { host: [problem("host", `The host at ${record.url} does not answer.${endAdvice(folder)}`)] };
}

function endAdvice(folder: string): string {
  const pid = readHostRecord(folder)?.pid;
  return pid
    ? ` If that lasts, see \`hostler logs\`, and end process ${pid} if it is Hostler: your sessions are kept.`
    : "";
}
