export const ExitCode = {
  ok: 0,
  failed: 1,
  usage: 2,
  noHost: 3,
  limit: 4,
  cancelled: 5,
  /** As a shell reports SIGINT and SIGPIPE. */
  interrupted: 130,
  closedPipe: 141,
} as const;

export const EXIT_CODES_HELP = `
Exit codes:
  0 done, 1 failed, 2 bad arguments, 3 no host, 4 a limit was reached,
  5 cancelled elsewhere, 130 Ctrl-C, 141 standard output was closed`;

/** An error that ends the command with a code other than `failed`. */
export class ExitError extends Error {
  readonly exitCode: number;

  constructor(exitCode: number, message: string) {
    super(message);
    this.exitCode = exitCode;
  }
}

export const usageError = (message: string): ExitError => new ExitError(ExitCode.usage, message);
