// Keeps git from running the commands that an untrusted repository names. The person's own, such as a
// Git LFS filter in their global config, still run.

type ConfigEntry = [key: string, value: string];

const ALWAYS: ConfigEntry[] = [
  ["core.hooksPath", "/dev/null"],
  // Before 2.36, git would take "false" for the name of a program.
  ["core.fsmonitor", ""],
  ["log.showSignature", "false"],
  ["merge.verifySignatures", "false"],
];

/** The keys that name a command or switch one on, each with a value that is harmless. */
const HARMLESS: [key: RegExp, value: string][] = [
  [/^filter\..*\.(clean|smudge|process)$/s, ""],
  [/^filter\..*\.required$/s, "false"],
  [/^diff\..*\.textconv$/s, "cat"],
  [/^diff\.(external|.*\.command)$/s, ""],
  [/^merge\..*\.driver$/s, "git merge-file %A %O %B"],
  [/^(commit|tag)\.gpgsign$/, "false"],
  [/^gpg\.(.*\.)?(program|defaultkeycommand)$/s, "false"],
  [/^(hook|trailer)\..*\.(command|cmd)$/s, "true"],
  [/^core\.(alternaterefscommand|askpass|sshcommand)$/, "false"],
  [/^credential\.(.*\.)?helper$/s, ""],
  [/^lfs\.(extension|customtransfer)\..*\.(clean|smudge|path)$/s, "false"],
];

/** Looking into a submodule's files runs git there, under a config that has not been read here. */
const SKIP_SUBMODULE_FILES = "--ignore-submodules=dirty";
const OWN_DIFF = ["--no-ext-diff", "--no-textconv"];
const FLAGS: Record<string, string[]> = {
  status: [SKIP_SUBMODULE_FILES],
  diff: [SKIP_SUBMODULE_FILES, ...OWN_DIFF],
  "diff-files": [SKIP_SUBMODULE_FILES],
  "diff-index": [SKIP_SUBMODULE_FILES],
  log: OWN_DIFF,
  show: OWN_DIFF,
};

/** They look only at refs and paths, so no config can make them run anything, and it need not be read first. */
export const INERT_COMMANDS = new Set(["rev-parse", "show-ref", "symbolic-ref"]);

export const LIST_CONFIG = ["config", "--list", "--show-scope", "-z"];

/** Takes what `LIST_CONFIG` printed, and gives the config to lay over it. */
export const harmlessConfig = (listing: string): ConfigEntry[] => [
  ...ALWAYS,
  ...overridesOf(listing).map(({ key, value }): ConfigEntry => [key, value]),
];

/** The names of the filters that do not run as the repository asks. One that repeats the person's own does. */
export const disabledFilters = (listing: string): Set<string> =>
  new Set(
    overridesOf(listing).flatMap(({ key, value, asked }) =>
      value === asked ? [] : (/^filter\.(.*)\.\w+$/s.exec(key)?.[1] ?? []),
    ),
  );

function overridesOf(listing: string): { key: string; value: string; asked: string }[] {
  const personal = new Map<string, string>();
  const suspect = new Map<string, string>();
  for (const [, scope, key = "", value = "true"] of listing.matchAll(/([^\0]*)\0([^\n\0]*)(?:\n([^\0]*))?\0/g)) {
    (scope === "local" || scope === "worktree" ? suspect : personal).set(key, value);
  }
  return [...suspect].flatMap(([key, asked]) => {
    const harmless = HARMLESS.find(([pattern]) => pattern.test(key));
    return harmless ? { key, value: personal.get(key) ?? harmless[1], asked } : [];
  });
}

/** The arguments and environment for one command under `config`. */
export function distrusting(config: ConfigEntry[], [command = "", ...rest]: string[]) {
  // Unlike -c, --config-env takes a key with "=" in it.
  const options = config.map(([key], index) => `--config-env=${key}=HOSTLER_GIT_${index}`);
  const values = Object.fromEntries(config.map(([, value], index) => [`HOSTLER_GIT_${index}`, value]));
  return {
    args: [...options, command, ...(FLAGS[command] ?? []), ...rest],
    // A partial clone fetches what it lacks, by a command of the remote's choosing.
    env: { ...values, GIT_ALLOW_PROTOCOL: "none" },
  };
}
