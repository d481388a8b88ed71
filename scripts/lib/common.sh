# SPDX-License-Identifier: GPL-2.0
# What every script shares: the places of things, messages, and the cache.
# shellcheck shell=bash disable=SC2034 # the scripts read these variables

set -euo pipefail
shopt -s nullglob inherit_errexit

top=$(realpath "${BASH_SOURCE[0]%/*}/../..")
build=$(cd "$top" && realpath -m "${BUILD:-build}")
cache=$(realpath -m "${STK_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/stk}")

say()
{
	printf '%s: %s\n' "${0##*/}" "$*" >&2
}

die()
{
	say "$@"
	exit 1
}

# rows FILE: a table without its comments and blank lines.
rows()
{
	grep -Ev '^[[:space:]]*(#|$)' "$1"
}

# listed NAME PATTERN,...
listed()
{
	local patterns pattern

	IFS=, read -ra patterns <<<"$2"
	for pattern in "${patterns[@]}"; do
		# shellcheck disable=SC2053 # a pattern
		[[ $1 != $pattern ]] || return 0
	done
	return 1
}

# digest: a short name for what is on stdin.
digest()
{
	sha256sum | cut -c 1-8
}

# cached DIR COMMAND...: unless DIR exists, let COMMAND fill a directory, which
# it gets as its last argument, and rename that to DIR. A DIR that exists is
# therefore whole, whatever was interrupted or runs at the same time.
cached()
{
	local dir=$1

	shift
	[ ! -d "$dir" ] || return 0
	mkdir -p "${dir%/*}"
	(
		flock 8
		[ ! -d "$dir" ] || exit 0
		rm -rf "$dir.part"
		mkdir "$dir.part"
		"$@" "$dir.part" >&2
		mv -T "$dir.part" "$dir"
	) 8>"$dir.lock"
}

# make_programs ARG...: run our Makefile, one run at a time in a build directory.
make_programs()
{
	mkdir -p "$build"
	MAKEFLAGS='' flock "$build/.lock" make -s -C "$top" -j"$(nproc)" \
		BUILD="$build" "$@" >&2
}
