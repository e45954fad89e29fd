// Where each build of VS Code keeps its user settings.
import { posix, win32 } from "node:path";

const DESKTOP_BUILDS = ["Code", "Code - Insiders", "Code - OSS", "VSCodium", "VSCodium - Insiders"];
const FLATPAKS = { "com.visualstudio.code": "Code", "com.vscodium.codium": "VSCodium" };

/** Every place that one may be in, whether or not it is installed. */
export function settingsLocations(platform: NodeJS.Platform, home: string, env: NodeJS.ProcessEnv): string[] {
  const join = (...steps: string[]) => (platform === "win32" ? win32 : posix).join(...steps);
  const desktop = (parent: string) => DESKTOP_BUILDS.map((build) => join(parent, build));
  const codeServer = join(env.XDG_DATA_HOME || join(home, ".local", "share"), "code-server");
  const settingsIn = (...folders: string[]) => folders.map((folder) => join(folder, "User", "settings.json"));

  if (platform === "win32") {
    return settingsIn(
      ...desktop(env.APPDATA || join(home, "AppData", "Roaming")),
      join(env.LOCALAPPDATA || join(home, "AppData", "Local"), "code-server", "Data"),
    );
  }
  if (platform === "darwin") return settingsIn(...desktop(join(home, "Library", "Application Support")), codeServer);
  return settingsIn(
    ...desktop(env.XDG_CONFIG_HOME || join(home, ".config")),
    ...Object.entries(FLATPAKS).map(([id, build]) => join(home, ".var", "app", id, "config", build)),
    codeServer,
  );
}
