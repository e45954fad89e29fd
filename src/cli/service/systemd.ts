import { homedir } from "node:os";
import { join } from "node:path";
import { control, type ServiceManager } from "./manager.ts";

const UNIT = "hostler.service";

const systemctl = (...args: string[]) => control("systemctl", "--user", ...args);

export const systemd = (env: NodeJS.ProcessEnv): ServiceManager => ({
  name: "systemd",
  file: join(env.XDG_CONFIG_HOME || join(homedir(), ".config"), "systemd/user", UNIT),
  // The colon keeps `$` as it is. `hostler stop` ends the host with 0, and so it stays stopped.
  render: ({ command: [program, ...args], env: variables, mark }) => `# ${mark}
[Unit]
Description=Hostler

[Service]
ExecStart=${[`:${program}`, ...args].map(quoted).join(" ")}
${Object.entries(variables)
  .map(([name, value]) => `Environment=${quoted(`${name}=${value}`)}`)
  .join("\n")}
Restart=on-failure
RestartSec=10
KillMode=mixed
OOMPolicy=continue

[Install]
WantedBy=default.target
`,
  check: () => systemctl("daemon-reload"),
  enable() {
    systemctl("daemon-reload");
    systemctl("enable", UNIT);
    systemctl("restart", UNIT);
  },
  start: () => systemctl("start", UNIT),
  disable: () => systemctl("disable", "--now", UNIT),
  outputAdvice: () => `See \`journalctl --user -u ${UNIT}\`.`,
  afterword: "To keep it running while you are logged out, run `loginctl enable-linger`.",
});

function quoted(word: string): string {
  const escaped = word
    .replace(/["\\]/g, "\\$&")
    .replaceAll("%", "%%")
    .replace(/\p{Cc}/gu, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`);
  return `"${escaped}"`;
}
