// One run of the git program.
import { startPiped } from "../../agents/process/start-piped.ts";
import { afterAwake } from "../../config/awake-time.ts";
import { ErrorCode, messageOf, ProtocolError } from "../../protocol/errors.ts";
import type { ByteWindow } from "../byte-window.ts";

const DEFAULT_MAX_BYTES = 128 * 1024 * 1024;
const STDERR_CHARACTERS = 4000;
const TIMEOUT_MINUTES = 10;
const LAST_STDERR_MS = 200;

/** Its message is git's own, and is fit for a person or an agent to read. */
export class GitError extends ProtocolError {
  constructor(message: string) {
    super(ErrorCode.conflict, message);
  }
}

export interface RunOptions {
  input?: string | Buffer;
  /** Added to the environment. */
  env?: Record<string, string>;
  /** More output than this is an error. */
  maxBytes?: number;
  /** Only these bytes of the output are wanted. Git is stopped once it has printed them. */
  window?: ByteWindow;
  signal?: AbortSignal;
}

export interface GitResult {
  code: number;
  stdout: Buffer;
  /** Only the end of it. */
  stderr: string;
}

/** Rejects only if git did not get to exit by itself. `env` is its whole environment. */
export function runGit(args: string[], options: RunOptions): Promise<GitResult> {
  const { input, env, maxBytes = DEFAULT_MAX_BYTES, window, signal } = options;
  return new Promise((resolve, reject) => {
    if (signal?.aborted) throw new GitError("git was cancelled.");
    const child = startGit(args, env);
    const chunks: Buffer[] = [];
    let bytes = 0;
    let stderr = "";
    let failure: string | undefined;

    const stop = (reason: string): void => {
      failure ??= reason;
      child.kill();
      // A hook that git has started may hold the pipes open.
      child.stdout.destroy();
      child.stderr.destroy();
    };
    const cancel = (): void => stop("git was cancelled.");
    const giveUp = (): void => stop(`git did not finish in ${TIMEOUT_MINUTES} minutes.`);
    const stopTimer = afterAwake(TIMEOUT_MINUTES * 60_000, giveUp);
    signal?.addEventListener("abort", cancel);

    child.on("error", (error: NodeJS.ErrnoException) => {
      failure ??= error.code === "ENOENT" ? "git is not installed, or is not on the host's PATH." : error.message;
    });
    // A job that a hook leaves running holds stderr open. The extra tick reads what a busy host has yet to.
    child.on("exit", () => setTimeout(() => setImmediate(() => child.stderr.destroy()), LAST_STDERR_MS).unref());
    child.on("close", (code) => {
      stopTimer();
      signal?.removeEventListener("abort", cancel);
      if (failure === undefined && code !== null) resolve({ code, stdout: Buffer.concat(chunks), stderr });
      else reject(new GitError(failure ?? "git was killed."));
    });
    const keepAll = (chunk: Buffer): void => {
      bytes += chunk.length;
      if (bytes > maxBytes) stop(`git printed more than ${maxBytes} bytes.`);
      else chunks.push(chunk);
    };
    const keepPart = (chunk: Buffer, start: number, length: number): void => {
      if (bytes + chunk.length > start) chunks.push(chunk.subarray(Math.max(0, start - bytes)));
      bytes += chunk.length;
      if (bytes < start + length) return;
      resolve({ code: 0, stdout: Buffer.concat(chunks, length), stderr });
      stop("git has printed enough.");
    };
    child.stdout.on("data", (chunk: Buffer) =>
      window ? keepPart(chunk, window.start, window.length) : keepAll(chunk),
    );
    child.stderr.setEncoding("utf8").on("data", (text: string) => {
      stderr = (stderr + text).slice(-STDERR_CHARACTERS);
    });
    child.stdin.on("error", () => {
      // It exited before reading everything, and its exit code says why.
    });
    child.stdin.end(input);
  });
}

function startGit(args: string[], env: RunOptions["env"]) {
  try {
    return startPiped("git", args, { env });
  } catch (error) {
    throw new GitError(`git could not start: ${messageOf(error)}`);
  }
}
