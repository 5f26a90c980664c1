# shellcheck shell=bash
# Bash completion for rankfold. The words come from its own help, so they are never out of date.

# The first word of each line below a heading of the help. Usage: _rankfold_list HEADING WORD...
_rankfold_list() {
    local heading=$1
    shift
    RANKFOLD_MPI=0 "$@" --help 2>/dev/null | sed -n "/^$heading/,/^\$/s/^  \(-., \)\?\([^ ]\+\).*/\2/p"
}

_rankfold() {
    local program=$1 current=$2 previous=$3 command=${COMP_WORDS[1]} words=

    if ((COMP_CWORD == 1)); then
        words=$(_rankfold_list Commands "$program")
    elif [[ $previous == --from || $previous == --to ]]; then
        words=$(_rankfold_list Formats "$program")
    elif [[ $previous == --view ]]; then
        words=$(_rankfold_list Views "$program" "$command")
    elif [[ $current == -* ]]; then
        words=$(_rankfold_list Options "$program" "$command")
    elif ((COMP_CWORD == 2)); then
        words=$(_rankfold_list Actions "$program" "$command")
    fi
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}

complete -o default -F _rankfold rankfold
