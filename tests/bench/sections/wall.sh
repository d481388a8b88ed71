# SPDX-License-Identifier: GPL-2.0
# The main costs again, by the clock of a guest with work on both its CPUs.
# shellcheck shell=dash

# The emulator translates code when it first runs.
attempt measure wall.none warm=udp:1000 getppid=getppid:200000 udp=udp:5000
count_with_stk wall.stk_getppid getppid 100000
count_with_stk wall.stk_udp udp 5000
graph_with_stk wall.text udp=udp:500 getppid=getppid:20000 -- \
	stkctl funcgraph --strict ip_rcv
# From the start to the exit, with next to no time in between.
for run in one:sys_enter_getppid 'all:*'; do
	start=$(cut -d ' ' -f 1 /proc/uptime)
	attempt timed "wall.arm_${run%:*}" stkctl trace -o /dev/null -D 0.01 "t:syscalls:${run#*:}"
	awk -v run="wall.arm_${run%:*}" -v start="$start" \
		'{ printf "%s.ms %d\n", run, 1000 * ($1 - start) }' /proc/uptime
done
with_peers || exit 0

count_with_bpftrace wall.kprobe kprobe getppid=getppid:20000 udp=udp:3000
attempt arm_function_graph wall.tracefs || exit 0
graph_with_tracefs wall.tracefs 0 udp=udp:200 getppid=getppid:10000
disarm_function_graph
