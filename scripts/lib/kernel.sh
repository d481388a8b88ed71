# SPDX-License-Identifier: GPL-2.0
# Look a kernel up in the table scripts/kernels.
# shellcheck shell=bash disable=SC2034,SC2154 # shares variables with its users

# kernel_select [NAME]: set kernel, and kernel_* to its columns and directory.
kernel_select()
{
	while read -r kernel kernel_arch kernel_suite kernel_flavour; do
		if [ "$kernel" = "${1:-$kernel}" ]; then
			kernel_dir=$cache/kernels/$kernel
			return
		fi
	done < <(rows "$top/scripts/kernels")
	die "no kernel is called '$1'; scripts/kernels lists them"
}
