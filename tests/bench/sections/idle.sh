# SPDX-License-Identifier: GPL-2.0
# What the module costs while it is loaded and nobody uses it.
# shellcheck shell=dash disable=SC2154 # tracers.sh sets $tracing

# The module's own text and data are among the pages of vmalloc.
kernel_memory()
{
	sleep 2
	awk -v run="$1" '/^(VmallocUsed|Percpu|SUnreclaim):/ {
		print run "." substr($1, 1, length($1) - 1), $2
	}' /proc/meminfo
}

hooks()
{
	echo "$1.hooks $(cat "$tracing/enabled_functions" \
		/sys/kernel/debug/kprobes/list | wc -l)"
}

rmmod stk || exit
attempt measure idle.without getppid=getppid:10000 udp=udp:2000
hooks idle.without
kernel_memory idle.without

insmod /lib/modules/stk.ko || exit
kernel_memory idle.with
hooks idle.with
attempt measure idle.with getppid=getppid:10000 udp=udp:2000
true
