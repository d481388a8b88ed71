# SPDX-License-Identifier: GPL-2.0
# Find a kernel: in the table scripts/kernels, or in a tree that the user built.
# shellcheck shell=bash disable=SC2034,SC2154 # shares variables with its users

. "$top/scripts/lib/arch.sh"
. "$top/scripts/lib/kconfig.sh"

kernel_names()
{
	rows "$top/scripts/kernels" | awk '{ print $1 }'
}

kernel_from_table()
{
	while read -r kernel kernel_arch kernel_suite kernel_from kernel_tests \
		kernel_short kernel_options; do
		[ "$kernel" != "${1:-$kernel}" ] || break
	done < <(rows "$top/scripts/kernels")
	[ -n "$kernel" ] || die "no kernel is called '$1'; scripts/kernels lists them"

	kernel_id=$kernel kernel_is_tree='' kernel_dir=$cache/kernels/$kernel
	if [[ $kernel_from == *:* ]]; then
		kernel_dir+=-$(kconfig_key "$kernel_arch $kernel_suite" "$kernel_from")
	fi
	kernel_build=$kernel_dir/build kernel_image=$kernel_dir/image
}

kernel_from_tree()
{
	# For the default kernel's lists of tests.
	kernel_from_table ''

	kernel_build=$(realpath -m "$1")
	[ -f "$kernel_build/.config" ] || die "$1 is no configured kernel tree"
	if kernel_has X86_64; then
		kernel_arch=amd64
	elif kernel_has ARM64; then
		kernel_arch=arm64
	elif kernel_has ARM; then
		kernel_arch=armhf
	elif kernel_has X86_32; then
		kernel_arch=i386
	elif kernel_has RISCV && kernel_has 64BIT; then
		kernel_arch=riscv64
	elif kernel_has MIPS && kernel_has 32BIT; then
		kernel_arch=mipsel
		kernel_has CPU_LITTLE_ENDIAN || kernel_arch=mips
		kernel_options='--memory 256M --cpus 1'
	else
		die "guests are x86, ARM, 32-bit MIPS or riscv64, and $1 is none of these"
	fi
	kernel_id=$kernel_build kernel_is_tree=1 kernel_dir=$kernel_build
	kernel_image=$kernel_build/arch/${arch_image[$kernel_arch]}
	kernel=tree-${kernel_build##*/}-$(digest <<<"$kernel_build")
}

# kernel_select [NAME | TREE]: by default $KERNEL, $KDIR, or the table's first.
# A tree has a slash in it. Besides the table's columns, as kernel_*, this sets
#   kernel        a name for messages and directories
#   kernel_id     what selects it again
#   kernel_build  its KDIR
#   kernel_image  what QEMU boots
kernel_select()
{
	local id=${1:-${KERNEL:-${KDIR:+$KDIR/}}}

	case $id in
	*/*) kernel_from_tree "$id" ;;
	*) kernel_from_table "$id" ;;
	esac
}

# kernel_get: download or build it, unless that is done.
kernel_get()
{
	[ -d "$kernel_dir" ] || "$top/scripts/get-kernel" "$kernel" >/dev/null
}

# kernel_has OPTION: whether CONFIG_OPTION is built in.
kernel_has()
{
	grep -qx "CONFIG_$1=y" "$kernel_build/.config"
}

# kernel_lacks: its lines of scripts/features, as "STATE FEATURE".
kernel_lacks()
{
	local kernels state feature

	rows "$top/scripts/features" | while read -r kernels state feature; do
		! listed "$kernel" "$kernels" || echo "$state $feature"
	done
}
