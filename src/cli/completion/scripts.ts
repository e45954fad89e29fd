// Each script only asks `hostler __complete`, so none goes out of date. With no candidates, the shell offers files.
import { print } from "../output.ts";

const SCRIPTS = {
  bash: `_hostler() {
  local value rest
  COMPREPLY=()
  while IFS=$'\\t' read -r value rest; do COMPREPLY+=("$value"); done < <(
    hostler __complete -- "\${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null
  )
}
complete -o default -F _hostler hostler`,

  zsh: `#compdef hostler
_hostler() {
  local -a found
  found=(\${(f)"$(hostler __complete -- "\${(@Q)words[2,CURRENT]}" 2>/dev/null)"})
  found=("\${(@)found/$'\\t'/:}")
  if (( $#found )); then compset -P '--*='; _describe -V hostler found; else _files; fi
}
if [[ $funcstack[1] == _hostler ]]; then _hostler "$@"; else compdef _hostler hostler; fi`,

  fish: `function __hostler_complete
    set -l word (commandline -ct)
    set -l found (hostler __complete -- (commandline -opc)[2..] "$word" 2>/dev/null)
    if set -q found[1]
        set -l flag (string match -r -- '^--[^=]+=' "$word")
        printf '%s\\n' "$flag"$found
    else
        __fish_complete_path "$word"
    end
end
complete -c hostler -f -k -a '(__hostler_complete)'`,
};

export const printScript = (shell: keyof typeof SCRIPTS): void => print(SCRIPTS[shell]);
