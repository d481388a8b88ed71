# SPDX-License-Identifier: GPL-2.0
# The architectures of guests, by Debian's names, and building programs for them.
# shellcheck shell=bash disable=SC2034,SC2154 # shares variables with its users

host_arch=amd64

declare -A arch_triplet=(
	[amd64]=x86_64-linux-gnu [i386]=i686-linux-gnu
	[arm64]=aarch64-linux-gnu [armhf]=arm-linux-gnueabihf
	[mips]=mips-linux-gnu [mipsel]=mipsel-linux-gnu [riscv64]=riscv64-linux-gnu
)
declare -A arch_kbuild=(
	[amd64]=x86_64 [i386]=i386 [arm64]=arm64 [armhf]=arm
	[mips]=mips [mipsel]=mips [riscv64]=riscv
)
# From the directory "arch" of a built tree.
declare -A arch_image=(
	[amd64]=x86/boot/bzImage [arm64]=arm64/boot/Image [armhf]=arm/boot/zImage
	[i386]=x86/boot/bzImage [riscv64]=riscv/boot/Image
	[mips]=../vmlinux [mipsel]=../vmlinux
)
# Whose programs a 64-bit kernel also runs.
declare -A arch_compat=([amd64]=i386 [arm64]=armhf)

# host_suite: the Debian release that the host runs, or nothing.
host_suite()
{
	! grep -qsx ID=debian /etc/os-release ||
		sed -n 's/^VERSION_CODENAME=//p' /etc/os-release
}

# arch_is_thin ARCH: whether Debian 12 has only a cross compiler and a libc for it.
# Its guests get no packages, and the thin stkctl in place of the full one.
arch_is_thin()
{
	[[ $1 == mips || $1 == riscv64 ]]
}

# arch_prefix ARCH: its CROSS_COMPILE.
arch_prefix()
{
	[ "$1" = $host_arch ] || echo "${arch_triplet[$1]}-"
}

# arch_build ARCH: the BUILD of its programs, which all its kernels share.
arch_build()
{
	if [ "$1" = $host_arch ]; then
		echo "$build"
	else
		echo "$build/cross/$1"
	fi
}

# arch_make ARCH ARG...: make_programs for an architecture.
arch_make()
(
	# With a user's tree, these say how to build for that kernel.
	[ -z "${kernel_is_tree:-}" ] || unset CC LLVM
	unset ARCH CROSS_COMPILE

	if [ "$1" != $host_arch ]; then
		"$top/scripts/install-packages" "cross-$1"
		sysroot=$("$top/scripts/get-sysroot" "$1")
		unset CC LLVM CFLAGS CPPFLAGS LDLIBS PKG_CONFIG_PATH
		set -- "$@" CROSS_COMPILE="$(arch_prefix "$1")"
		export PKG_CONFIG=pkg-config LDFLAGS=-L$sysroot/libs
		export CPPFLAGS="-isystem $sysroot/usr/include"
		export PKG_CONFIG_SYSROOT_DIR=$sysroot
		export PKG_CONFIG_LIBDIR=$sysroot/libs
	fi
	build=$(arch_build "$1") make_programs "${@:2}"
)
