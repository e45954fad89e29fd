// The service starts the host through a script, since an upgrade by Homebrew or a version manager moves Node and Hostler.
import { existsSync, mkdirSync, readFileSync, realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import { quote } from "shlex";
import { writePrivateFile } from "../../config/private-folder.ts";

export const launcherIn = (dataFolder: string): string => join(dataFolder, "service.sh");

/** Has the service start the Node and the Hostler that run this command. */
export function writeLauncher(dataFolder: string): void {
  mkdirSync(dataFolder, { recursive: true, mode: 0o700 });
  writePrivateFile(launcherIn(dataFolder), script());
}

export function launchesThisCopy(dataFolder: string): boolean {
  const file = launcherIn(dataFolder);
  return existsSync(file) && readFileSync(file, "utf8") === script();
}

/** By real paths, since a link such as fnm's lasts only as long as its shell. */
const script = (): string => `# Hostler writes this anew whenever a command starts the service.
node=${quote(process.execPath)}
hostler=${quote(realpathSync(process.argv[1] ?? ""))}
export PATH="\${PATH:+$PATH:}"${quote(dirname(process.execPath))}
[ -x "$node" ] || node=node
[ -f "$hostler" ] || exec hostler "$@"
exec "$node" "$hostler" "$@"
`;
