import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, resolve } from "node:path";
import { dataFolder } from "../../config/folders.ts";
import { DEFAULT_PORT, readHostRecord } from "../../config/host-record.ts";
import { type HostOptions, personToken, withHost } from "../connection.ts";
import { usageError } from "../exit.ts";
import { note, printJson, printResult } from "../output.ts";
import { settingsLocations } from "../vscode/locations.ts";
import { editSettings, leaksOf, readSettings } from "../vscode/settings-file.ts";
import { type HostEntry, type HostIdentity, settingsFor } from "../vscode/settings.ts";

type Options = HostOptions & { print?: boolean; remove?: boolean; settings?: string; json?: boolean };

interface Edit {
  file: string;
  changed: boolean;
  message: string;
}

const NAME = "Hostler";

export async function main(options: Options): Promise<void> {
  const files = options.print ? [] : options.settings ? [resolve(options.settings)] : installedEditors();
  // One broken file stops the command before it has changed any, or started a host.
  files.forEach(readSettings);
  if (options.remove) return report(options, disconnect(files, identityOf(options)));

  const entry = await entryFor(options);
  if (files.length === 0) {
    const lead = options.print ? "Add" : "No VS Code was found. Name its file with --settings, or add";
    note(`${lead} these to your user settings (Preferences: Open User Settings (JSON)):`);
    printJson(settingsFor(entry));
  } else {
    report(
      options,
      files.map((file) => connect(file, entry)),
    );
    note(`Reload the window, and pick an agent such as "Claude [${entry.name}]" in the Chat view.`, "dim");
  }
  const { port } = new URL(entry.address);
  if (!options.url && port !== String(DEFAULT_PORT)) {
    note(`The host is on port ${port}, not its usual ${DEFAULT_PORT}. If it moves, run this again.`);
  }
}

const installedEditors = (): string[] =>
  settingsLocations(process.platform, homedir(), process.env).filter((file) => existsSync(dirname(file)));

const report = (options: Options, edits: Edit[]): void =>
  printResult(options, edits, ...edits.map(({ message }) => message));

function connect(file: string, entry: HostEntry): Edit {
  const changed = editSettings(file, (settings) => settings.addHost(entry));
  for (const setting of readSettings(file).blockers()) {
    note(`VS Code will not connect while it has ${setting}.`, "yellow");
  }
  for (const leak of leaksOf(file)) note(leak, "yellow");
  const message = changed
    ? `Added the host at ${entry.address} to ${file}, and kept its token out of Settings Sync.`
    : `${file} already has the host at ${entry.address}.`;
  return { file, changed, message };
}

function disconnect(files: string[], host: HostIdentity): Edit[] {
  if (files.length === 0) throw new Error("No VS Code was found. Name its file with --settings.");
  return files.map((file) => {
    const changed = editSettings(file, (settings) => settings.removeHost(host));
    return {
      file,
      changed,
      message: changed ? `Removed ${host.name} from ${file}.` : `${file} does not have ${host.name}.`,
    };
  });
}

/** Connects first, so that VS Code is given only an address and a token that work. */
async function entryFor(options: HostOptions): Promise<HostEntry> {
  const status = await withHost(options, (client) => client.request("x-hostler/status"));
  const { name, address = status.url } = identityOf(options);
  const connectionToken = personToken(options, options.url ?? address);
  if (!connectionToken) throw new Error("The host's token is unknown. Set HOSTLER_TOKEN.");
  return { name, address, connectionToken };
}

/** Each host named by --url has an entry of its own. */
function identityOf({ url, data }: HostOptions): HostIdentity {
  if (url === undefined) return { name: NAME, address: readHostRecord(dataFolder(data, process.env))?.url };
  if (!URL.canParse(url)) throw usageError("--url must look like ws://127.0.0.1:7717.");
  const { origin, pathname, host } = new URL(url);
  return { name: `${NAME} ${host}`, address: (origin + pathname).replace(/^http/, "ws").replace(/\/$/, "") };
}
