# SPDX-License-Identifier: GPL-2.0
# How the sections run each tracer, and read its answer.
# shellcheck shell=dash

tracing=/sys/kernel/tracing

with_peers()
{
	[ "$PEERS" = 1 ]
}

# Elsewhere the only peer is ftrace.
on_x86()
{
	[ "$(uname -m)" = x86_64 ]
}

# attempt PROGRAM RUN ARG...: note that the run worked, or why it did not.
attempt()
{
	local status=0

	"$@" 2>>"$2.err" || status=$?
	if [ $status = 0 ]; then
		echo "$2.ok 1"
		return
	fi
	echo "$2.failed status $status: $(grep -Eim1 'error|unknown|lost:' "$2.err" ||
		tail -n 1 "$2.err")"
	return 1
}

# stk RUN STEP... -- stkctl ARG...
stk()
{
	attempt measure "$@" || return
	sed -n "s/^stkctl: \([0-9]*\) events*, \([0-9]*\) lost\$/$1.events \1\n$1.lost \2/p" \
		"$1.err"
}

# hook_of KIND: the function that this work calls once.
hook_of()
{
	case $1 in
	getppid) echo __task_pid_nr_ns ;;
	udp) echo ip_rcv ;;
	esac
}

# stacks RUN FILE KIND...: others call the hooks too, so go by a caller.
stacks()
{
	local run=$1 file=$2 kind via

	shift 2
	for kind; do
		via=process_backlog
		[ "$kind" = udp ] || via=sys_getppid
		read_stacks "$run.$kind" "$(hook_of "$kind")" $via <"$file"
	done
}

# count_with_stk RUN KIND COUNT. The run without work gives the cost of disarming.
count_with_stk()
{
	local hook

	hook=$(hook_of "$2")
	stk "$1.empty" -- stkctl stackcount --strict -K "$hook" &&
		stk "$1" "$2=$2:$3" -- stkctl stackcount --strict -K "$hook" &&
		stacks "$1" "$1.out" "$2"
}

# count_with_bpftrace RUN PROBE_TYPE STEP...
count_with_bpftrace()
{
	local run=$1 type=$2

	shift 2
	attempt measure "$run" "$@" -- bpftrace -e \
		"$type:__task_pid_nr_ns, $type:ip_rcv { @[kstack] = count(); }" &&
		stacks "$run" "$run.out" getppid udp
}

# graph_with_stk RUN STEP... -- stkctl ARG...
graph_with_stk()
{
	stk "$@" && read_trees "$1" <"$1.out"
}

# from_tracefs RUN STEP...: trace the work, then time the reading of it.
from_tracefs()
{
	: >$tracing/trace
	echo 1 >$tracing/tracing_on
	attempt measure "$@"
	# Or the read might never end.
	echo 0 >$tracing/tracing_on
	attempt timed "$1.read" cat $tracing/trace
}

# As in stk's trees, interrupts are left out.
arm_function_graph()
{
	echo 4096 >$tracing/buffer_size_kb &&
		echo ip_rcv >$tracing/set_graph_function &&
		echo function_graph >$tracing/current_tracer &&
		echo nofuncgraph-irqs >$tracing/trace_options
}

# graph_with_tracefs RUN DEPTH STEP...
graph_with_tracefs()
{
	local run=$1

	echo "$2" >$tracing/max_graph_depth
	shift 2
	from_tracefs "$run" "$@" && read_trees "$run" <"$run.read.out"
}

disarm_function_graph()
{
	echo nop >$tracing/current_tracer
}

# dump_with_stk RUN
dump_with_stk()
{
	attempt timed "$1" stkctl tasks --strict
}

# end_sleepers PID
end_sleepers()
{
	kill -9 "$1"
	while [ -e "/proc/$1/task" ] && ! grep -qs '^Threads:.1$' "/proc/$1/status"; do
		sleep 1
	done
}
