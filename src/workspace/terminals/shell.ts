import { accessSync, constants } from "node:fs";
import { basename } from "node:path";
import { type IPty, spawn } from "@lydell/node-pty";
import { withhold } from "../../agents/process/start-piped.ts";
import type { Supervisor } from "../../agents/process/supervisor.ts";
import { isUnixPty, UnixMaster } from "./unix-master.ts";

/** These describe the terminal in which the host was started. */
const OUTER_TERMINAL = /^(TMUX|TMUX_PANE|STY|WINDOW|WINDOWID|TERMCAP|TERM_PROGRAM\w*|COLUMNS|LINES)$/;
/** Shells report a death by signal as this plus the signal's number. */
const SIGNALLED = 128;

export interface ShellOptions {
  cwd: string;
  cols: number;
  rows: number;
  env: Record<string, string>;
  supervisor: Pick<Supervisor, "track">;
  onOutput(text: string): void;
  /** Comes after the last of the output, even while paused. */
  onExit(exitCode: number): void;
}

/** The person's shell on a pseudo-terminal. */
export class Shell {
  readonly name: string;
  readonly #pty: IPty;
  /** Absent on Windows. */
  readonly #master: UnixMaster | undefined;
  readonly #descendants: { kill(): Promise<void> };
  #hasExited = false;

  constructor(options: ShellOptions) {
    const { cwd, cols, rows } = options;
    const program = programOf(options.env);
    const inherited = Object.entries(options.env).filter(([name]) => !OUTER_TERMINAL.test(name));
    const tracked = options.supervisor.track();
    const env = { ...Object.fromEntries(inherited), COLORTERM: "truecolor", ...tracked.env };
    // On macOS, only a login shell reads the profile that sets the person's PATH.
    const args = process.platform === "darwin" ? ["-l"] : [];
    try {
      this.#pty = spawn(program, args, { name: "xterm-256color", cwd, cols, rows, env });
      this.#master = isUnixPty(this.#pty) ? new UnixMaster(this.#pty) : undefined;
    } catch (error) {
      void tracked.kill(); // never rejects
      throw error;
    }
    this.name = basename(program);
    this.#descendants = tracked;
    // The library leaves its end inheritable, and whoever holds that can read the terminal and type into it.
    const release = isUnixPty(this.#pty) ? withhold(this.#pty) : undefined;
    this.#pty.onData((text) => options.onOutput(text));
    this.#pty.onExit(({ exitCode, signal }) => {
      this.#hasExited = true;
      release?.();
      options.onExit(signal ? SIGNALLED + signal : exitCode);
    });
  }

  /** Input that the program has yet to take. */
  get unreadInputBytes(): number {
    return this.#master?.unwrittenBytes ?? 0;
  }

  write(text: string): void {
    if (this.#isOpen) (this.#master ?? this.#pty).write(text);
  }

  resize(cols: number, rows: number): void {
    if (this.#isOpen) this.#pty.resize(cols, rows);
  }

  /** The program's writes then block, as they would on a slow terminal. */
  pause(): void {
    this.#pty.pause();
  }

  resume(): void {
    this.#pty.resume();
  }

  /** Ends it and all that it has started. Never rejects. */
  async close(): Promise<void> {
    // A hang-up first: an interactive shell ignores SIGTERM.
    if (this.#isOpen) this.#pty.kill();
    await this.#descendants.kill();
    // For a shell that has cleared its environment, and so the mark by which it is tracked.
    if (this.#master?.isOpen) this.#pty.kill("SIGKILL");
  }

  get #isOpen(): boolean {
    return this.#master?.isOpen ?? !this.#hasExited;
  }
}

function programOf({ SHELL: preferred = "" }: Record<string, string>): string {
  if (process.platform === "win32") return "powershell.exe";
  try {
    accessSync(preferred, constants.X_OK);
    return preferred;
  } catch {
    return "/bin/sh"; // SHELL is unset, or names no program
  }
}
