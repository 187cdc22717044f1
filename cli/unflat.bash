# shellcheck shell=bash
# Completion for unflat. Commands and options come from the program itself.

_unflat()
{
    local program=$1 current=$2 previous=$3 words='' files=''
    case $COMP_CWORD:${COMP_WORDS[1]}:$previous in
    1:* | 2:help:*) words="$("$program" --help | sed -n 's/^  \([a-z]*\) .*/\1/p') --help --version" ;;
    *:run:-o | *:inspect:-o | *:config:explain | *:config:get | *:config:set | *:config:unset)
        words=$("$program" config list 2>/dev/null | cut -d ' ' -f 1) ;;
    *:config:--game | *:enable:* | *:disable:* | *:doctor:--game | *:inspect:--replay | *:inspect:--extract)
        files=1 ;;
    *:config:*) words='list explain get set unset path --game' ;;
    *:doctor:*) words='layer gpu runtime container config --game' ;;
    *) if [[ $current = -* ]]; then
           words=$("$program" "${COMP_WORDS[1]}" --help 2>/dev/null | sed -n 's/^  \(-[-a-z]*\) .*/\1/p')
       else
           files=1
       fi ;;
    esac
    if [ -n "$files" ]; then
        compopt -o filenames 2>/dev/null
        mapfile -t COMPREPLY < <(compgen -f -- "$current"; [ -z "$current" ] || compgen -c -- "$current")
    else
        mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
    fi
}

complete -F _unflat unflat
