// A throwaway home, data folder and projects, and the environment that confines a process to them.
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, readlinkSync, realpathSync } from "node:fs";
import { rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import type { Settings } from "../../../src/config/settings.ts";

export function writeFile(path: string, text: string): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}

export class Sandbox {
  readonly root = realpathSync(mkdtempSync(join(tmpdir(), "hostler-")));
  readonly home = this.#subfolder("home");
  readonly data = this.#subfolder("data");
  /** Nothing of the developer's own but `PATH`: no key, no settings. */
  readonly env: Record<string, string> = {
    PATH: process.env.PATH!,
    LANG: "C.UTF-8",
    SHELL: "/bin/sh",
    BROWSER: "none",
    HOME: this.home,
    TMPDIR: this.#subfolder("tmp"),
    HOSTLER_DATA: this.data,
    // Empty, since a real runtime that no profile has pointed at the test model may call its vendor.
    HOSTLER_RUNTIMES: this.#subfolder("runtimes"),
  };

  writeSettings(settings: Settings): void {
    writeFile(join(this.data, "config.jsonc"), JSON.stringify(settings, null, 2));
  }

  /** A new empty folder. */
  folder(name = "folder"): string {
    return mkdtempSync(join(this.root, `${name}-`));
  }

  /** A new git repository with `files` committed. */
  project(files: Record<string, string> = { "README.md": "# A project\n" }): string {
    const folder = this.folder("project");
    for (const [name, text] of Object.entries(files)) writeFile(join(folder, name), text);
    const git = (...args: string[]) => execFileSync("git", args, { cwd: folder, env: this.env, stdio: "pipe" });
    git("init", "--initial-branch=main");
    git("add", ".");
    git("-c", "user.name=Test", "-c", "user.email=test@example.invalid", "commit", "--allow-empty", "-m", "Start");
    return folder;
  }

  /** The processes that work in the sandbox or name it in their arguments. */
  processes(): { pid: number; command: string }[] {
    return listProcesses()
      .filter(({ command, cwd }) => command.includes(this.root) || cwd.startsWith(this.root))
      .map(({ pid, command }) => ({ pid, command }));
  }

  /** The lines of its hosts' logs that are errors. */
  loggedErrors(): string[] {
    const logs = readdirSync(this.data).filter((name) => name.startsWith("hostler.log"));
    return logs.flatMap(
      (name) => readFileSync(join(this.data, name), "utf8").match(/^{"level":"(error|fatal)".*/gm) ?? [],
    );
  }

  remove(): void {
    rmSync(this.root, { recursive: true, force: true, maxRetries: 5 });
  }

  #subfolder(name: string): string {
    const path = join(this.root, name);
    mkdirSync(path);
    return path;
  }
}

function listProcesses(): { pid: number; command: string; cwd: string }[] {
  if (process.platform !== "linux") {
    const lines = execFileSync("ps", ["-axo", "pid=,args="], { encoding: "utf8" }).split("\n");
    return lines.map((command) => ({ pid: parseInt(command), command, cwd: "" }));
  }
  return readdirSync("/proc")
    .filter((name) => /^\d+$/.test(name))
    .flatMap((pid) => {
      try {
        const command = readFileSync(`/proc/${pid}/cmdline`, "utf8").replaceAll("\0", " ");
        return { pid: Number(pid), command, cwd: readlinkSync(`/proc/${pid}/cwd`) };
      } catch {
        return []; // it has just ended, or is another user's
      }
    });
}
