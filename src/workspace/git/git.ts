// The one way in which the host runs git.
import { disabledFilters, distrusting, harmlessConfig, INERT_COMMANDS, LIST_CONFIG } from "./distrust.ts";
import { GitError, type GitResult, runGit, type RunOptions } from "./process.ts";

/** A host that was started from a git hook or alias inherits these, and they would point git elsewhere. */
const REDIRECTING =
  /^GIT_(DIR|WORK_TREE|COMMON_DIR|INDEX_FILE|OBJECT_DIRECTORY|NAMESPACE|PREFIX|CONFIG|EXTERNAL_DIFF|\w+_PATHSPECS)$/i;

const UNATTENDED = {
  GIT_TERMINAL_PROMPT: "0",
  GIT_EDITOR: "true",
  GIT_OPTIONAL_LOCKS: "0",
  GIT_LITERAL_PATHSPECS: "1",
  LANGUAGE: "en",
};

const NO_SIDE_WORK = ["gc.auto=0", "maintenance.auto=false", "submodule.recurse=false"].flatMap((each) => ["-c", each]);

/** What git says of `merge-tree --write-tree` before 2.38, and of `worktree list -z` before 2.36. */
const TOO_OLD_TO_MERGE = /^(usage: git merge-tree|error: unknown switch `z'\s+usage: git worktree)/;

export interface GitOptions {
  env: Record<string, string>;
  /** Unless it is, none of the repository's hooks, filters or other commands run. */
  trusted: boolean;
  signal?: AbortSignal;
}

/** Git in one folder. Make one for each piece of work: it reads an untrusted repository's config only once. */
export class Git {
  readonly folder: string;
  readonly #options: GitOptions;
  #config?: Promise<GitResult>;

  constructor(folder: string, options: GitOptions) {
    this.folder = folder;
    this.#options = options;
  }

  /** The same trust and environment, in another folder. */
  at(folder: string): Git {
    return new Git(folder, this.#options);
  }

  get isTrusted(): boolean {
    return this.#options.trusted;
  }

  distrusted(): Git {
    return new Git(this.folder, { ...this.#options, trusted: false });
  }

  /** By name. It starts no process beyond the one that any command needs. */
  async disabledFilters(): Promise<Set<string>> {
    return disabledFilters(this.isTrusted ? "" : await this.#listConfig());
  }

  /** For a command whose exit code is an answer. `args` starts with the command's name. Paths are never patterns. */
  async attempt(args: string[], options: RunOptions = {}): Promise<GitResult> {
    if (this.#options.trusted) return this.#start(args, options);
    const listing = INERT_COMMANDS.has(args[0] ?? "") ? "" : await this.#listConfig();
    const guarded = distrusting(harmlessConfig(listing), args);
    return this.#start(guarded.args, { ...options, env: { ...guarded.env, ...options.env } });
  }

  /** Throws unless it exits with 0. */
  async bytes(args: string[], options?: RunOptions): Promise<Buffer> {
    const result = await this.attempt(args, options);
    if (result.code !== 0) throw failureOf(args, result);
    return result.stdout;
  }

  /** Its output, less the last newline. */
  async run(args: string[], options?: RunOptions): Promise<string> {
    return withoutNewline(await this.bytes(args, options));
  }

  /** Like `run`, for a command that says "there is none" by exiting with 1. */
  async find(args: string[]): Promise<string | undefined> {
    const result = await this.attempt(args);
    if (result.code > 1) throw failureOf(args, result);
    return result.code === 0 ? withoutNewline(result.stdout) : undefined;
  }

  /** The fields of a command that was given `-z`. */
  async list(args: string[], options?: RunOptions): Promise<string[]> {
    return (await this.bytes(args, options)).toString().split("\0").slice(0, -1);
  }

  async #listConfig(): Promise<string> {
    const config = await (this.#config ??= this.#start(LIST_CONFIG, {}));
    if (config.code !== 0) throw failureOf(LIST_CONFIG, config);
    return config.stdout.toString();
  }

  #start(args: string[], options: RunOptions): Promise<GitResult> {
    const inherited = Object.entries(this.#options.env).filter(([name]) => !REDIRECTING.test(name));
    const env = { ...Object.fromEntries(inherited), ...UNATTENDED, ...options.env };
    // With the folder as its cwd, Windows would look there for git itself.
    return runGit(["-C", this.folder, ...NO_SIDE_WORK, ...args], { signal: this.#options.signal, ...options, env });
  }
}

export function failureOf([command]: string[], { code, stderr, stdout }: GitResult): GitError {
  if (stderr.includes("unknown option: --config-env")) return new GitError("Hostler needs git 2.31 or later.");
  if (TOO_OLD_TO_MERGE.test(stderr)) return new GitError("Merging needs git 2.38 or later.");
  const said = stderr.trim() || stdout.subarray(-2000).toString().trim() || `exit code ${code}`;
  return new GitError(`git ${command} failed: ${said.replaceAll(/^(fatal|error): /gm, "")}`);
}

const withoutNewline = (output: Buffer): string => output.toString().replace(/\n$/, "");
