# SPDX-License-Identifier: GPL-2.0
# Completion of stkctl for bash. Commands and options come from its --help.
# shellcheck shell=bash

_stkctl_offer()
{
	mapfile -t COMPREPLY < <(compgen "$@" -- "${COMP_WORDS[COMP_CWORD]}")
}

# Names come from the kernel, so they go into no list that the shell expands.
_stkctl_targets()
{
	local word=${COMP_WORDS[COMP_CWORD]}

	# "list" would load the module, which a key press should not.
	[[ $word =~ ^[[:alnum:]_]{2,}$ && -d /sys/module/stk ]] || return 0
	mapfile -t COMPREPLY < <("$1" list "$word*" 2>/dev/null | grep -x '[[:alnum:]_.]*')
}

_stkctl()
{
	local stkctl=$1 command=${COMP_WORDS[1]} previous=$3 help value
	local before=" ${COMP_WORDS[*]:0:COMP_CWORD} "

	COMPREPLY=()
	if [ "$COMP_CWORD" = 1 ]; then
		_stkctl_offer -W "--help --version $("$stkctl" --help |
			sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p')"
		return
	fi
	if [[ $before == *' -- '* ]]; then
		[ "$previous" != -- ] || _stkctl_offer -c
		return
	fi

	help=$("$stkctl" "$command" --help 2>/dev/null | sed -n '/^Options:/,/^$/p')
	value=$(awk -v option="$previous" '{ sub(/,/, "") }
		$1 == option || $2 == option {
			if (match($0, /--[a-z-]+ [A-Z]+/)) {
				$0 = substr($0, RSTART, RLENGTH)
				print $2
			}
		}' <<<"$help")
	case $value,$command,$2 in
	KIND,*) _stkctl_offer -W 'on-cpu off-cpu wall memory' ;;
	KEY,*) _stkctl_offer -W 'function object task' ;;
	NAME,report,*) _stkctl_offer -W 'text folded json flame pprof perfetto' ;;
	DIR,* | PATH,*) _stkctl_offer -d ;;
	TARGET,*) _stkctl_targets "$stkctl" ;;
	,*,-*) _stkctl_offer -W "$(sed -n 's/^  ... \(--[a-z-]*\).*/\1/p' <<<"$help")" ;;
	,sched,*) [[ $before =~ \ (latency|script|map)\  ]] || _stkctl_offer -W 'latency script map' ;;
	,stackcount,* | ,funcgraph,* | ,trace,* | ,stat,* | ,list,*) _stkctl_targets "$stkctl" ;;
	esac
}

complete -o default -F _stkctl stkctl
