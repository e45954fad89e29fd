import { spawnSync } from "node:child_process";
import { homedir, userInfo } from "node:os";
import { join } from "node:path";
import { hostOutputIn } from "../../config/folders.ts";
import { control, type ServiceManager } from "./manager.ts";

const LABEL = "local.hostler";

export function launchd(): ServiceManager {
  const domain = `gui/${userInfo().uid}`;
  const job = `${domain}/${LABEL}`;
  const file = join(homedir(), "Library/LaunchAgents", `${LABEL}.plist`);
  const isLoaded = () => spawnSync("launchctl", ["print", job], { stdio: "ignore" }).status === 0;
  const load = () => control("launchctl", "bootstrap", domain, file);
  const unload = () => {
    if (isLoaded()) control("launchctl", "bootout", job);
  };
  return {
    name: "launchd",
    file,
    // `hostler stop` ends the host with 0, and so it stays stopped.
    render: ({ command, env, dataFolder, mark }) => `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<!-- ${mark} -->
<plist version="1.0">
<dict>
  <key>Label</key>${text(LABEL)}
  <key>ProgramArguments</key>
  <array>${command.map((word) => `\n    ${text(word)}`).join("")}
  </array>
  <key>EnvironmentVariables</key>
  <dict>${Object.entries(env)
    .map(([name, value]) => `\n    <key>${escaped(name)}</key>${text(value)}`)
    .join("")}
  </dict>
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
  <key>ProcessType</key>${text("Interactive")}
  <key>StandardOutPath</key>${text(hostOutputIn(dataFolder))}
  <key>StandardErrorPath</key>${text(hostOutputIn(dataFolder))}
</dict>
</plist>
`,
    check: () => control("launchctl", "print", domain),
    enable() {
      unload();
      load();
    },
    start: () => (isLoaded() ? control("launchctl", "kickstart", job) : load()),
    disable: unload,
    outputAdvice: (dataFolder) => `See ${hostOutputIn(dataFolder)}.`,
  };
}

const escaped = (value: string): string => value.replace(/[&<>\r]/g, (character) => `&#${character.charCodeAt(0)};`);

const text = (value: string): string => `<string>${escaped(value)}</string>`;
