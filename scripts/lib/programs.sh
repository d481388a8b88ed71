# SPDX-License-Identifier: GPL-2.0
# What a test program gets in its guest, and what its source asks for.
# shellcheck shell=bash disable=SC2034,SC2154 # shares variables with its users

test_parts=stk,fixtures,stkctl,stkctl-thin,tools

# program_setting PROGRAM NAME: the value of a comment "NAME: value" in it.
program_setting()
{
	sed -En "s,[[:space:]]*\*/.*,,; s,^[[:space:]]*(//|/?\*) *$2: *,,p" \
		"$top/tests/$1.c" | paste -sd ' '
}

# program_parts PROGRAM: the parts that it asks for, each after a comma.
program_parts()
{
	local name

	for name in $(program_setting "$1" guest-programs); do
		printf ,programs/%s "$name"
	done
	for name in $(program_setting "$1" guest-parts); do
		printf ,%s "$name"
	done
}

# parts_to_run PROGRAM...: the programs and the parts that they ask for, likewise.
parts_to_run()
{
	local program

	for program; do
		printf ,tests/%s "${program#*/}"
		program_parts "$program"
	done
}

# program_is_plain PROGRAM[:TEST]: whether it can share a boot with others.
program_is_plain()
{
	local own='guest-(args|bare|files|memory|packages|timeout)'

	[[ $1 != *:* && -z $(program_setting "$1" "$own") ]]
}

# build_extras KERNEL PROGRAM...: the programs and packages that each one asks for.
build_extras()
{
	local program parts packages

	for program in "${@:2}"; do
		parts=$(program_parts "$program")
		packages=$(program_setting "$program" guest-packages)
		[ -z "$parts$packages" ] ||
			"$top/scripts/guest" --kernel "$1" --build-only \
				--with "none$parts" --packages "$packages" || return
	done
}
