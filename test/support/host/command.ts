// One run of the installed `hostler` command.
import { spawn, type ChildProcessWithoutNullStreams } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { join } from "node:path";

export interface CommandOptions {
  cwd: string;
  env: Record<string, string>;
  /** Piped to it. Its input is closed either way. */
  input?: string;
}

export interface CommandResult {
  /** Null when a signal ended it. */
  code: number | null;
  stdout: string;
  stderr: string;
}

export function builtCli(): string {
  return join(process.env.HOSTLER_TEST_PROJECT!, "node_modules/.bin/hostler");
}

export class Command {
  readonly child: ChildProcessWithoutNullStreams;
  readonly finished: Promise<CommandResult>;
  stdout = "";
  stderr = "";
  #isFinished = false;
  readonly #changes = new EventEmitter();

  constructor(args: string[], { cwd, env, input }: CommandOptions) {
    this.child = spawn(process.execPath, [builtCli(), ...args], { cwd, env });
    // A command may exit without reading its input.
    this.child.stdin.on("error", () => {}).end(input);
    for (const stream of ["stdout", "stderr"] as const) {
      this.child[stream].setEncoding("utf8").on("data", (text) => {
        this[stream] += text;
        this.#changes.emit("change");
      });
    }
    this.finished = once(this.child, "close").then(([code]) => {
      this.#isFinished = true;
      this.#changes.emit("change");
      return { code, stdout: this.stdout, stderr: this.stderr };
    });
  }

  /** Waits until it has printed a match on either stream. */
  async printed(pattern: RegExp): Promise<RegExpExecArray> {
    for (;;) {
      const match = pattern.exec(this.stdout) ?? pattern.exec(this.stderr);
      if (match) return match;
      if (this.#isFinished) throw new Error(`It ended without printing ${pattern}:\n${this.stdout}\n${this.stderr}`);
      await once(this.#changes, "change");
    }
  }
}
