# SPDX-License-Identifier: GPL-2.0
# A CPU sample on a board, at a rate that a kernel without high-resolution timers can keep.
# shellcheck shell=dash

parse=parse=parse:8000

attempt measure sample.none $parse
for run in both: kernel:-K; do
	# shellcheck disable=SC2086 # an option, or none
	set -- stkctl profile -F 100 ${run#*:} -o stk.data
	stk "sample.${run%:*}.empty" -- "$@" && stk "sample.${run%:*}" $parse -- "$@"
done
