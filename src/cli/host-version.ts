import packageJson from "../../package.json" with { type: "json" };
import type { Client } from "../client/index.ts";
import type { HostOptions } from "./connection.ts";
import { commandLine } from "./format.ts";

/** With a service installed, the second command starts that. */
export const restartAdvice = (options: HostOptions): string =>
  options.url
    ? "Restart the host on its own machine."
    : `To restart it, run \`${commandLine(options, "stop")}\`, then \`${commandLine(options)}\`.`;

/** Absent if the host is of this command's version. */
export function versionMismatch({ hostVersion }: Client, options: HostOptions): string | undefined {
  const { version } = packageJson;
  if (hostVersion === undefined || hostVersion === version) return undefined;
  // A pre-release comes before the release of the same number.
  const ordered = (text: string) => (text.includes("-") ? text : `${text}-z`);
  const isOlder = ordered(hostVersion).localeCompare(ordered(version), "en", { numeric: true }) < 0;
  const advice = !isOlder ? "Upgrade this command." : options.url ? "Upgrade and restart it." : restartAdvice(options);
  return `The host is Hostler ${hostVersion}, ${isOlder ? "older" : "newer"} than this command (${version}). ${advice}`;
}
