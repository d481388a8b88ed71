#compdef stkctl
# SPDX-License-Identifier: GPL-2.0
# Completion of stkctl for zsh. Commands and options come from its --help.

local stkctl=$words[1] line action
local -a choices
local -A actions=(
	FILE _files BEFORE _files DIR _directories PATH _directories
	KIND '(on-cpu off-cpu wall memory)' KEY '(function object task)'
	NAME '(text folded json flame pprof perfetto)'
)

if (( CURRENT == 2 )); then
	choices=(${(f)"$($stkctl --help |
		sed -n '/^Commands:/,/^$/s/^  \([a-z]*\)  */\1:/p')"})
	_describe command choices
	return
fi

integer dashes=$words[(i)--]
if (( dashes < CURRENT )); then
	shift dashes words
	(( CURRENT -= dashes ))
	_normal
	return
fi

for line in ${(f)"$($stkctl $words[2] --help 2>/dev/null)"}; do
	[[ $line =~ '^  (-., |    )(--[a-z-]+) ([A-Z][^ ]*)? +(.*)' ]] || continue
	action="[${match[4]//[\[\]]/}]${match[3]:+:$match[3]:$actions[$match[3]]}"
	choices+=("*$match[2]$action")
	[[ $match[1] != -* ]] || choices+=("*${match[1]%, }$action")
done

case $words[2] in
(pstack|gostack|jstack) choices+=(':process:_pids') ;;
(sched) choices+=(':view:(latency script map)' '*:recording:_files') ;;
(flame|report|annotate|recover) choices+=('*:file:_files') ;;
(*) choices+=('*:target:( )') ;;
esac
shift words
(( CURRENT-- ))
_arguments -s $choices
