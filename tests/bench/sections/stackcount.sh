# SPDX-License-Identifier: GPL-2.0
# Counting the stacks of a shallow and of a deep function.
# shellcheck shell=dash disable=SC2154 # tracers.sh sets $tracing

attempt measure count.none getppid=getppid:100000 udp=udp:5000
count_with_stk count.stk_getppid getppid 100000
count_with_stk count.stk_udp udp 10000
with_peers || exit 0

# The peers are slow to start, so one run of each has both hooks. Neither work
# calls the other's.
set -- getppid=getppid:5000 udp=udp:2000
if on_x86; then
	count_with_bpftrace count.kprobe kprobe "$@"
	count_with_bpftrace count.kfunc kfunc "$@"

	tar -xf /python.tar -C / || exit
	BCC_KERNEL_SOURCE=/usr/src/linux attempt measure count.bcc "$@" -- \
		python3 /usr/sbin/stackcount-bpfcc -K -r '^(__task_pid_nr_ns|ip_rcv)$' &&
		stacks count.bcc count.bcc.out getppid udp
fi

for kind in getppid udp; do
	echo "p:bench/$kind $(hook_of $kind)" >>"$tracing/kprobe_events"
done

on_x86 && attempt measure count.perf "$@" -- perf record -a -g --kernel-callchains \
	--no-buildid -e bench:getppid -e bench:udp -o perf.data &&
	attempt timed count.perf.script perf script -F ip,sym -i perf.data &&
	stacks count.perf count.perf.script.out getppid udp

echo stacktrace >"$tracing/trace_options"
for kind in getppid udp; do
	echo 1 >"$tracing/events/bench/$kind/enable"
	from_tracefs count.tracefs_$kind $kind=$kind:1000 &&
		stacks count.tracefs_$kind count.tracefs_$kind.read.out $kind
	echo 0 >"$tracing/events/bench/$kind/enable"
done
echo nostacktrace >"$tracing/trace_options"
: >"$tracing/kprobe_events"
