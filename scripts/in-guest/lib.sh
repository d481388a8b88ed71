# SPDX-License-Identifier: GPL-2.0
# Cleaning up after a command in the guest.
# shellcheck shell=dash

# kill_others PID...: kill what a command left, since it holds the pipes open.
kill_others()
{
	local pid

	for pid in /proc/[0-9]*; do
		case " 1 $* " in
		*" ${pid#/proc/} "*) ;;
		*) [ ! -e "$pid/exe" ] || kill -9 "${pid#/proc/}" 2>/dev/null ;;
		esac
	done
}

# unload_modules: newest first. A killed task may hold one a moment longer.
unload_modules()
{
	local module

	for _ in 1 2 3 4 5; do
		# shellcheck disable=SC2013 # the file changes under a reader
		for module in $(cut -d ' ' -f 1 /proc/modules); do
			rmmod "$module" 2>/dev/null
		done
		grep -q . /proc/modules || return 0
		sleep 1
	done
	return 1
}
