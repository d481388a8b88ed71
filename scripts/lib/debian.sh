# SPDX-License-Identifier: GPL-2.0
# Unpack one of Debian's kernels, with the tools that build modules for it.
# shellcheck shell=bash disable=SC2154 # shares variables with its users

. "$top/scripts/lib/apt.sh"

# Debian's headers name their shared half by its installed path.
debian_relocate_headers()
{
	# shellcheck disable=SC2016 # make expands these
	sed -i -e 's,/usr/src/,$(debian_usr)/src/,' \
		-e '1i debian_usr := $(realpath $(dir $(lastword $(MAKEFILE_LIST)))../..)' \
		-e '1i export PATH := $(debian_usr)/bin:$(PATH)' build/Makefile
}

# Another release's programs need its libc, so point them at the unpacked one,
# at the place that it will have once the cache entry is whole.
debian_relocate_programs()
{
	local libs=("$kernel_dir"/root/{usr/,}lib/"${arch_triplet[$host_arch]}")
	local loader file

	loader=$(find root -path '*-linux-gnu/ld-linux*.so.*' -print -quit)
	find root/usr/bin root/usr/lib*/gcc* root/usr/lib/linux-kbuild-* \
		-type f -executable ! -name '*.so*' | while read -r file; do
		patchelf --print-interpreter "$file" &>/dev/null || continue
		# Unlike a RUNPATH, an RPATH also holds for the libraries' own needs.
		patchelf --force-rpath --set-rpath "${libs[0]}:${libs[1]}" "$file"
		patchelf --set-interpreter "$kernel_dir/$loader" "$file"
	done
}

# debian_unpack_toolchain KBUILD: the compiler that built the kernel, its
# binutils, and the libraries that they and the package KBUILD need.
debian_unpack_toolchain()
{
	local compiler

	"$top/scripts/install-packages" relocate
	compiler=$(grep -Eom1 'gcc-[0-9]+' build/.kernelvariables)
	if [ "$kernel_arch" != "$host_arch" ]; then
		compiler+=-${arch_triplet[$kernel_arch]}
	fi
	# shellcheck disable=SC2046 # a list of names
	apt_unpack root $(apt_closure '^(gcc-|cpp-|binutils|lib|zlib)' \
		"$compiler" "$1" | grep -vxF "$1")
	debian_relocate_programs
}

# debian_unpack DIR: fill the selected kernel's cache entry.
debian_unpack()
{
	local packages kbuild image config

	cd "$1" || exit
	"$top/scripts/install-packages" download
	apt_open "$PWD/apt" "$kernel_suite" "$kernel_arch"
	packages=$(apt_closure '^linux-(image|binary|modules|headers|kbuild)-' \
		"linux-"{image,headers}"-$kernel_from")
	kbuild=$(grep ^linux-kbuild- <<<"$packages") ||
		die "$kernel_suite has no linux-headers-$kernel_from for $kernel_arch"
	# shellcheck disable=SC2046 # a list of names
	apt_unpack root $(grep -vxF "$kbuild" <<<"$packages")

	image=$(find root -type f \( -name 'vmlinuz*' -o -name 'vmlinux-*' \) -print -quit)
	[ -n "$image" ] || die "the packages of $kernel hold no kernel image"
	config=$(echo root/usr/src/*/.config)
	ln -s "$image" image
	ln -s "${config%/*}" build
	ln -s build/.config config
	debian_relocate_headers

	# kbuild's tools run on the host.
	if [ "$kernel_arch" != "$host_arch" ]; then
		apt_close
		apt_open "$PWD/apt" "$kernel_suite" "$host_arch"
	fi
	apt_unpack root "$kbuild"
	if [ "${kernel_suite%-*}" != "$(host_suite)" ]; then
		debian_unpack_toolchain "$kbuild"
	fi
	apt_close
}
