// Claude starts the user's own hooks and MCP servers in the stand-in, and names it in CLAUDE_PROJECT_DIR. It starts them
// through its shell prefix, so a script there puts them back in the real folder.
import { existsSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { delimiter, isAbsolute, join } from "node:path";
import { quote } from "shlex";

export const SHELL_PREFIX = "CLAUDE_CODE_SHELL_PREFIX";

interface Place {
  standIn: string;
  cwd: string;
  /** The user's own shell prefix, which still gets every line. */
  ownPrefix?: string;
  searchPath?: string;
}

/** Gives the script's path, or nothing where Claude could not run one. */
export async function writeLauncher({ standIn, cwd, ownPrefix, searchPath = "" }: Place): Promise<string | undefined> {
  // Not `sh`, which may drop a variable whose name has a dot or a dash.
  const bash = ["/bin", ...searchPath.split(delimiter)]
    .map((folder) => join(folder, "bash"))
    .find((file) => isAbsolute(file) && !/\s/.test(file) && existsSync(file));
  const file = join(standIn, "launch");
  if (process.platform === "win32" || !bash || splitPrefix(file).options) return undefined;
  await writeFile(file, `#!${bash} -p\n${script(cwd, ownPrefix)}`, { mode: 0o700 });
  return file;
}

/** Its one argument is a shell line: a command of the agent's, a hook, or an MCP server's quoted words. */
function script(cwd: string, ownPrefix: string | undefined): string {
  const own = ownPrefix && splitPrefix(ownPrefix);
  const handOver = own ? `exec ${quote(own.program)}${own.options} "$1"` : "";
  return `${own ? `export ${SHELL_PREFIX}=${quote(ownPrefix)}` : `unset ${SHELL_PREFIX}`}
# The agent's commands get no such variable, and are written for the shell that Claude names.
[ "$CLAUDE_PROJECT_DIR" -ef "\${0%/*}" ] || ${handOver || 'exec "$SHELL" -c "$1"'}
_copy=$CLAUDE_PROJECT_DIR _real=${quote(cwd)}
export CLAUDE_PROJECT_DIR="$_real"
if [ . -ef "$_copy" ]; then cd "$_real" || exit; fi
# Claude has also filled the copy's path into the variables and arguments of a plugin's server.
for _name in $(compgen -e); do
  case \${!_name} in *"$_copy"*) _value=\${!_name//"$_copy"/"$_real"}; export "$_name=$_value" ;; esac
done
${handOver}
# Of the two, only a hook gets this one.
[ -z "$CLAUDE_CODE_CHILD_SESSION" ] || exec /bin/sh -c "$1"
eval "_words=($1)"
for _at in "\${!_words[@]}"; do _words[_at]=\${_words[_at]//"$_copy"/"$_real"}; done
exec "\${_words[@]}"
`;
}

/** Claude takes the last " -" in a prefix for the start of its options. */
function splitPrefix(prefix: string): { program: string; options: string } {
  const at = prefix.lastIndexOf(" -");
  return at > 0 ? { program: prefix.slice(0, at), options: prefix.slice(at) } : { program: prefix, options: "" };
}

export interface ListedHook {
  type: string;
  displayText: string;
  disabled?: true;
  editable?: { config: { args?: unknown } };
}

/** A hook with `args` is started without a shell, and so without the prefix. */
export function strayHooksNotice(hooks: ListedHook[], hasLauncher: boolean): string | undefined {
  const stray = hooks.filter(
    ({ type, disabled, editable }) => type === "command" && !disabled && (!hasLauncher || editable?.config.args),
  );
  if (stray.length === 0) return undefined;
  const names = [...new Set(stray.map(({ displayText }) => JSON.stringify(displayText)))].join(", ");
  const cure = hasLauncher ? 'Write each as one line without "args", or run' : "Run";
  return `This project is not trusted, so Claude starts these hooks of yours outside its folder: ${names}. ${cure} \`hostler trust\`.`;
}
