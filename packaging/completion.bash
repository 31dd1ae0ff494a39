# shellcheck shell=bash
# Completes hca-exporter's commands, flags and values from its own --help.

_hca_exporter() {
  local cur prev split
  _init_completion -s || return
  local commands command=serve named=false help position
  commands=$("$1" --help 2>/dev/null | awk '/^Commands:/, /^$/ { if (/^  [^ ]/) print $1 }')
  for ((position = 1; position < COMP_CWORD; position++)); do
    if [[ ${COMP_WORDS[position]} == -- ]]; then
      _command_offset $((position + 1)) # the command to measure
      return
    elif ! $named && grep -qxF -- "${COMP_WORDS[position]}" <<<"$commands"; then
      command=${COMP_WORDS[position]} named=true
    fi
  done
  # Every command accepts serve's settings besides its own flags.
  help=$("$1" "$command" --help 2>/dev/null && "$1" serve --help 2>/dev/null) || return

  # What --help shows after the previous flag: PATH, NUMBER, one|of|these, or nothing.
  local value
  value=$(awk -v start="  $prev=" 'index($0, start) == 1 { sub(/^[^=]*=/, ""); print $1; exit }' \
    <<<"$help")
  if [[ $value == PATH ]]; then
    _filedir
  elif [[ $value == *[\|,]* && $value != *=* ]]; then
    mapfile -t COMPREPLY < <(compgen -W "${value//[|,]/ }" -- "$cur")
  elif [[ -n $value || $split == true ]]; then
    COMPREPLY=()
  elif [[ $cur == -* ]]; then
    local flags
    flags=$(grep -oE -- '^  --[a-z0-9._-]+(, --[a-z0-9._-]+)?' <<<"$help" | tr -d ,)
    mapfile -t COMPREPLY < <(compgen -W "--help --version $flags" -- "$cur")
  elif ! $named; then
    mapfile -t COMPREPLY < <(compgen -W "$commands" -- "$cur")
  fi
}

complete -F _hca_exporter hca-exporter
