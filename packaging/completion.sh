# shellcheck shell=bash
# Completion of gclab for bash, and for zsh after bashcompinit. The words come from gclab's own help.

# _gclab_list_names GCLAB HEADING: the names in that section of `gclab list`.
_gclab_list_names() {
    "$1" list 2>/dev/null | sed -n "/^$2/,/^\$/s/^  \([a-z][^ ]*\).*/\1/p"
}

_gclab() {
    local word=${COMP_WORDS[COMP_CWORD]} previous_word=${COMP_WORDS[COMP_CWORD - 1]} words list_prefix=
    if ((COMP_CWORD == 1)); then
        words=$("$1" --help | sed -n '/^Commands/,/^$/s/^  \([a-z]*\).*/\1/p')
    elif [[ $word == -* ]]; then
        words=$("$1" "${COMP_WORDS[1]}" --help 2>/dev/null |
            sed -n '/^Options/,/^$/s/^.\{6\}\(--[a-z-]*\).*/\1/p')
    else
        case $previous_word in
        -c | --collector | explain) words=$(_gclab_list_names "$1" Collectors) ;;
        -w | --workload) words=$(_gclab_list_names "$1" Workloads) ;;
        *) return ;;
        esac
        # Complete only the last item of a comma-separated list.
        list_prefix=${word%"${word##*,}"}
    fi
    # shellcheck disable=SC2207 # zsh has no mapfile, and the words have no spaces
    COMPREPLY=($(compgen -P "$list_prefix" -W "$words" -- "${word#"$list_prefix"}"))
}

complete -o default -F _gclab gclab
