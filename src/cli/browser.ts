// Opening a signed-in page. Other users can read a process's arguments, so the browser is given a private file that
// holds the link, and never the link itself.
import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { writePrivateFile } from "../config/private-folder.ts";

const FILE_NAME = "hostler.sign-in.html";

export const isOverSsh = (env: NodeJS.ProcessEnv): boolean => Boolean(env.SSH_CONNECTION || env.SSH_TTY);

/** False if there is no browser to open. `link` must be safe inside an HTML attribute. */
export async function openInBrowser(link: string, dataFolder: string): Promise<boolean> {
  const { env } = process;
  if (!hasBrowser(env)) return false;
  delete env.HOSTLER_TOKEN; // the browser inherits this process's environment
  const file = join(snapFolder() ?? dataFolder, FILE_NAME);
  try {
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    writePrivateFile(
      file,
      `<!doctype html><title>Hostler</title><meta http-equiv="refresh" content="0;url=${link}">` +
        `<a href="${link}">Open Hostler</a>\n`,
    );
    const { default: open } = await import("open");
    await open(file, env.BROWSER ? { app: { name: env.BROWSER } } : {});
    return true;
  } catch {
    return false; // the person is given the link instead
  }
}

function hasBrowser(env: NodeJS.ProcessEnv): boolean {
  if (env.BROWSER === "none" || isOverSsh(env)) return false;
  const hasDesktop = process.platform === "darwin" || process.platform === "win32" || env.WSL_DISTRO_NAME;
  return Boolean(hasDesktop || env.BROWSER || env.DISPLAY || env.WAYLAND_DISPLAY);
}

/** A browser that is a snap, as Ubuntu's is, can read no hidden folder but has one of its own. A Flatpak is handed the file. */
function snapFolder(): string | undefined {
  const snaps = join(homedir(), "snap");
  if (!existsSync(snaps)) return undefined;
  // A snap's launcher is named <snap>_<app>.desktop.
  const browser = process.env.BROWSER || spawnSync("xdg-mime", ["query", "default", "text/html"]).stdout?.toString();
  const folder = join(snaps, /([a-z0-9-]+)(_.*)?\s*$/.exec(browser ?? "")?.[1] ?? "", "common");
  return existsSync(folder) ? folder : undefined;
}
