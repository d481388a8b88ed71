# SPDX-License-Identifier: GPL-2.0
# Configure a kernel from fragments. A RECIPE is VERSION:FRAGMENT,...
# shellcheck shell=bash disable=SC2154 # shares variables with its users

# kconfig_wanted RECIPE: a line for each option; the last fragment to set it wins.
kconfig_wanted()
{
	local names

	IFS=, read -ra names <<<"${1#*:}"
	awk -F= '/^CONFIG_/ { line[$1] = $0 } END { for (o in line) print line[o] }' \
		"$top/Kconfig.snippet" "${names[@]/#/$top/scripts/config/}" |
		LC_ALL=C sort
}

# kconfig_key TEXT RECIPE: changes with TEXT and the options, not with comments.
kconfig_key()
{
	{ echo "$1 ${2%%:*}" && kconfig_wanted "$2"; } | digest
}

# kconfig_apply RECIPE SOURCE TREE [MAKE ARGUMENT]...: write TREE/.config.
kconfig_apply()
{
	local tree=$3 line wrong=''

	mkdir -p "$tree"
	kconfig_wanted "$1" >"$tree/wanted.config"
	make -s -C "$2" O="$tree" KCONFIG_ALLCONFIG="$tree/wanted.config" \
		"${@:4}" allnoconfig

	# Kconfig silently drops an option whose dependencies are not met.
	while read -r line; do
		case $line in
		*=n) ! grep -q "^${line%n}" "$tree/.config" ;;
		*) grep -qxF "$line" "$tree/.config" ;;
		esac || wrong+=" $line"
	done <"$tree/wanted.config"
	[ -z "$wrong" ] || die "these options did not stick:$wrong"
}
