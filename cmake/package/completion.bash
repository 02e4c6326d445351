# Bash completion for matevo. It asks the runner for its commands, flags and plugins.

_matevo() {
    local runner=${1/#\~/$HOME} word=$2 command=${COMP_WORDS[1]} second=${COMP_WORDS[2]-} choices=
    # Lists indent their entries by two spaces; only kinds stand alone on a line.
    local entries='s/^  \([[:alnum:]][[:alnum:]_-]*\) .*/\1/p' kinds='/^[a-z]\+$/p'
    if ((COMP_CWORD == 1)); then
        choices="$("$runner" --help | sed -n "$entries") --help --version"
    elif [[ $word == -* ]]; then
        choices=$("$runner" "$command" --help 2>/dev/null | sed -n 's/^  \(--[a-z-]*\).*/\1/p')
    elif [[ $command/$COMP_CWORD == plugin/2 ]]; then
        choices="new test"
    elif [[ $command/$COMP_CWORD == plugins/2 || $command/$second/$COMP_CWORD == plugin/new/3 ]]; then
        choices=$("$runner" plugins 2>/dev/null | sed -n "$kinds")
    elif [[ $command/$COMP_CWORD == plugins/3 ]]; then
        choices=$("$runner" plugins "$second" 2>/dev/null | sed -n 's/^[a-z]* \([[:alnum:]_-]*\)$/\1/p')
    fi
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -o default -F _matevo matevo
