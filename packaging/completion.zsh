#compdef fxport
# zsh completion for fxport. Commands, options and choices come from the binary's own --help.

local program=${(Q)words[1]} line action
local -a match mbegin mend specs commands codes

if (( CURRENT == 2 )) || [[ $words[2] == help ]]; then
  commands=(${(f)"$($program --help | sed -n 's/^  \([a-z]\{1,\}\)  *\(.*\)/\1:\2/p')"})
  _describe command commands
  return
fi

codes=(${${(f)"$($program explain)"}%% *})
for line in ${(f)"$($program help $words[2] 2>/dev/null)"}; do
  [[ $line =~ '^  ....(--[a-z-]+)( ([^ ]+))? *(.*)' ]] || continue
  case $match[3] in
    '') specs+=("$match[1]${match[4]:+[$match[4]]}"); continue ;;
    *'|'*) action="(${match[3]//|/ })" ;;
    CODE) action="($codes)" ;;
    TARGET) action="(torch $($program help export | grep '^  torch-') fxport)" ;;
    BACKEND) action="{compadd $($program help check | sed -n 's/^BACKEND is one of://p'); _files}" ;;
    DEVICE) action='(cpu cuda)' ;;
    FILE) action=_files ;;
    *) action=' ' ;;
  esac
  specs+=("*$match[1]=${match[4]:+[$match[4]]}:value:$action")
done

if [[ $words[2] == explain ]]; then specs+=(":code:($codes)"); else specs+=('*:input:_files'); fi
shift words
(( CURRENT-- ))
_arguments -S $specs
