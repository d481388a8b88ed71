# SPDX-License-Identifier: GPL-2.0
# Build in Debian's linux-source, which is unpacked once and never written to.
# shellcheck shell=bash disable=SC2154 # shares variables with its users

. "$top/scripts/lib/apt.sh"

source_unpack()
{
	local package=linux-source-$2

	cd "$3" || exit
	"$top/scripts/install-packages" download
	apt_open "$PWD/.apt" "$1" "$host_arch"
	apt_unpack .package "$package"
	apt_close
	# These register lists of GPUs are a third of the tree.
	xz -dc -T0 ".package/usr/src/$package.tar.xz" |
		tar -x --strip-components=1 --exclude='*/gpu/drm/amd/include'
	rm -r .package
}

# source_build SUITE RECIPE TREE 'GOAL...' [MAKE ARGUMENT]...
source_build()
(
	version=${2%%:*}
	source=$cache/sources/$1-$version

	"$top/scripts/install-packages" tool module kernel
	cached "$source" source_unpack "$1" "$version"

	# What is cached must not depend on who asked first.
	unset ARCH CROSS_COMPILE CC LLVM CFLAGS CPPFLAGS LDFLAGS KCFLAGS MAKEFLAGS
	# One build already takes every core.
	exec 7>"$cache/sources/build.lock"
	flock 7
	kconfig_apply "$2" "$source" "$3" "${@:5}"
	# shellcheck disable=SC2086 # a list of goals
	make -s -C "$3" -j"$(nproc)" "${@:5}" $4
)
