# Completion for hpsctl. Commands, options and operands are read from its --help.
# shellcheck shell=bash

# Offers those lines of standard input that start with the word at the cursor. They are users' text,
# so they never go through compgen -W, which would expand them.
_hpsctl_offer() {
    local line quoted
    while IFS= read -r line; do
        printf -v quoted %q "$line"
        [[ $quoted == "${COMP_WORDS[COMP_CWORD]}"* ]] && COMPREPLY+=("$quoted")
    done
}

_hpsctl() {
    local program=$1 current=$2 previous=$3 command='' operands=0 help word i
    local -a folder=()
    COMPREPLY=()
    help=$("$program" --help)
    for ((i = 1; i < COMP_CWORD; i++)); do
        word=${COMP_WORDS[i]}
        if [[ $word == -* && $help =~ \ "$word"(,\ --[a-z]+)?\ [A-Z+] ]]; then
            [[ ${COMP_WORDS[i + 1]} == = ]] && ((i++))
            ((i++))
            [[ $word == --dir ]] && folder=(--dir "${COMP_WORDS[i]/#\~/$HOME}")
        elif [[ $word != -* && $command ]]; then
            ((operands++))
        elif [[ $word != -* ]]; then
            command=$word
            help=$("$program" "$command" --help 2>/dev/null)
        fi
    done

    local -a usage
    read -ra usage <<<"${help//[][]/}"
    if [[ $previous == --state ]]; then
        _hpsctl_offer < <(printf '%s\n' queued running complete infeasible pruned failed cancelled)
    elif [[ $previous == --goal ]]; then
        _hpsctl_offer < <(printf '%s\n' minimize maximize)
    elif ((i > COMP_CWORD)); then
        return # an option's value: bash offers files
    elif [[ $current == -* ]]; then
        _hpsctl_offer < <(sed -nE 's/^  (-., )?(--[a-z-]+).*/\2/p' <<<"$help")
    elif [[ ! $command ]]; then
        _hpsctl_offer < <(sed -nE '/^Commands:/,/^$/s/^  ([a-z]+) .*/\1/p' <<<"$help")
    elif [[ ${usage[operands + 4]-} == STUDY ]]; then
        _hpsctl_offer < <("$program" "${folder[@]}" status --names 2>/dev/null)
    elif [[ ${usage[operands + 4]-} == TRIAL ]]; then
        _hpsctl_offer <<<best
    fi
}

complete -o default -F _hpsctl hpsctl
