#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Write a header with HAVE_NAME for each entry of the table of probes that compiles.
#
# Usage: probe.sh HEADER PROBES SYMVERS COMPILER [FLAG]...

set -eu
header=$1 probes=$2 symvers=$3 dir=${1%/*}/probes
shift 3

set -- "$@" -fsyntax-only -Werror=implicit-function-declaration \
	-DKBUILD_MODNAME='"stk"' -DKBUILD_BASENAME='"probes"'

# Each entry becomes NAME.LINE.c, which is kept to show why a probe has failed.
rm -rf "$dir"
mkdir -p "$dir"
awk -v dir="$dir" '
	function end() { if (file) { print ";}" >file; close(file) } }
	/^\t/ { print >file }
	/^[A-Z]/ && $2 != "export" {
		end()
		file = dir "/" $1 "." NR ".c"
		for (i = 1; i <= split($2, headers, ","); i++)
			print "#include <" headers[i] ">" >file
		print "static inline void probe(void) {" >file
	}
	END { end() }' "$probes"

# A compiler that fails on everything would look like a very old kernel.
"$@" "$dir"/ANYTHING.*.c

{
	# shellcheck disable=SC2016 # the inner shell expands these
	printf '%s\n' "$dir"/*.c | xargs -P "$(getconf _NPROCESSORS_ONLN)" -I @FILE@ sh -c \
		'! "$@" "$0" >/dev/null 2>&1 || echo "${0##*/}"' @FILE@ "$@"

	# A tree that is only prepared lists no exports. Doing without is safe.
	awk '/^[A-Z]/ && $2 == "export" { print $1, tolower($1) }' "$probes" |
		while read -r name function; do
			! grep -qsw "$function" "$symvers" || echo "$name"
		done
} | sed 's/\..*//' | sort -u | sed 's/.*/#define HAVE_& 1/' >"$header.tmp"
mv "$header.tmp" "$header"
