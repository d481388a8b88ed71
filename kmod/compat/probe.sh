#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Write a header with HAVE_NAME for each block of probes.c that compiles.
#
# Usage: probe.sh HEADER PROBES SYMVERS COMPILER [FLAG]...

set -eu
header=$1 probes=$2 symvers=$3
shift 3

set -- "$@" -fsyntax-only -Werror=implicit-function-declaration \
	-DKBUILD_MODNAME='"stk"' -DKBUILD_BASENAME='"probes"' "$probes"

# A compiler that fails on everything would look like a very old kernel.
"$@" -DPROBE_ANYTHING

mkdir -p "${header%/*}"
{
	# shellcheck disable=SC2016 # the inner shell expands these
	sed -n 's/^#ifdef PROBE_//p' "$probes" | grep -vx ANYTHING |
		xargs -P "$(getconf _NPROCESSORS_ONLN)" -I @NAME@ sh -c \
			'! "$@" -DPROBE_$0 >/dev/null 2>&1 || echo "$0"' \
			@NAME@ "$@"

	# A tree that is only prepared lists no exports. Doing without is safe.
	sed -n 's/^ \* export: //p' "$probes" | while read -r name; do
		if grep -qsw "$name" "$symvers"; then
			echo "$name" | tr '[:lower:]' '[:upper:]'
		fi
	done
} | sort | sed 's/.*/#define HAVE_& 1/' >"$header.tmp"
mv "$header.tmp" "$header"
