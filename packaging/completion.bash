# shellcheck shell=bash
# Completes hca-exporter's commands, flags and values from its own --help.

_hca_exporter() {
  local cur prev split help
  _init_completion -s || return
  help=$("$1" --help 2>/dev/null) || return

  # What --help shows after the previous flag: PATH, NUMBER, one|of|these, or nothing.
  local value
  value=$(awk -v flag="$prev" '$1 == flag && /^  --[^ ]+ [^ ]/ { print $2 }' <<<"$help")
  if [[ $value == PATH ]]; then
    _filedir
  elif [[ $value == *[\|,]* && $value != *=* ]]; then
    mapfile -t COMPREPLY < <(compgen -W "${value//[|,]/ }" -- "$cur")
  elif [[ -n $value || $split == true ]]; then
    COMPREPLY=()
  elif [[ $cur == -* ]]; then
    local flags
    flags=$(awk '/^  -/ { print $1 }' <<<"$help" | grep -oE -- '--[a-z0-9._-]+')
    mapfile -t COMPREPLY < <(compgen -W "$flags" -- "$cur")
  else
    local commands
    commands=$(awk '/^Commands:/, /^$/ { if (/^  /) print $1 }' <<<"$help")
    mapfile -t COMPREPLY < <(compgen -W "$commands" -- "$cur")
  fi
}

complete -F _hca_exporter hca-exporter
