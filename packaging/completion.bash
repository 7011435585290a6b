# bash completion for fxport. Commands, options and choices come from the binary's own --help.

_fxport_offer() {
    mapfile -t COMPREPLY < <(compgen -W "$1" -- "$2")
}

_fxport() {
    local program=$1 word=${COMP_WORDS[COMP_CWORD]} option=${COMP_WORDS[COMP_CWORD - 1]} command=${COMP_WORDS[1]}
    # bash splits --flag=value into three words.
    [[ $word == = ]] && word=
    [[ $option == = ]] && option=${COMP_WORDS[COMP_CWORD - 2]}

    if ((COMP_CWORD == 1)) || [[ $command == help ]]; then
        _fxport_offer "$("$program" --help | sed -n 's/^  \([a-z]\{1,\}\) .*/\1/p') --help --version" "$word"
        return
    fi

    local help value=
    help=$("$program" help "$command" 2>/dev/null)
    if [[ $option =~ ^--[a-z-]+$ ]]; then
        value=$(sed -n "s/^  .... *$option \([^ ]\{1,\}\).*/\1/p" <<<"$help")
    fi
    [[ -z $value && $command == explain && $word != -* ]] && value=CODE

    case $value in
    *'|'*) _fxport_offer "${value//|/ }" "$word" ;;
    CODE) _fxport_offer "$("$program" explain | cut -d ' ' -f 1)" "$word" ;;
    TARGET) _fxport_offer "torch $(grep '^  torch-' <<<"$help") fxport" "$word" ;;
    BACKEND) _fxport_offer "$(sed -n 's/^BACKEND is one of://p' <<<"$help")" "$word" ;;
    DEVICE) _fxport_offer "cpu cuda" "$word" ;;
    '') [[ $word == -* ]] && _fxport_offer "$(sed -n 's/^  ....\(--[a-z-]*\).*/\1/p' <<<"$help")" "$word" ;;
    esac
    return 0
}

# With nothing to offer, bash completes file names.
complete -o default -F _fxport fxport
