# SPDX-License-Identifier: GPL-2.0
# Call trees of ip_rcv: their cost, the cost to other work, and their durations.
# shellcheck shell=dash disable=SC2154 # tracers.sh sets $tracing

address=$(grep -m1 ' ip_rcv$' /proc/kallsyms)
insmod /lib/modules/stk_bench_timer.ko "address=0x${address%% *}" || exit

other=getppid=getppid:5000
attempt measure graph.none warm=udp:10 udp=udp:5000 $other

graph_with_stk graph.text udp=udp:1000 $other -- \
	stkctl funcgraph --strict ip_rcv
# A recording holds both kinds of time, so one run serves two rows.
stk graph.file udp=udp:1000 -- \
	stkctl funcgraph --strict --raw-times -o graph.file.out ip_rcv &&
	attempt timed graph.file.report stkctl report graph.file.out &&
	read_trees graph.file <graph.file.report.out
graph_with_stk graph.m3 udp=udp:200 -- \
	stkctl funcgraph --strict -m3 ip_rcv
graph_with_stk graph.narrow warm=udp:10 'await=stkctl: narrowed' udp=udp:200 \
	$other -- stkctl funcgraph --strict -m3 --narrow ip_rcv

if with_peers && attempt arm_function_graph graph.tracefs; then
	graph_with_tracefs graph.tracefs 0 udp=udp:300 $other
	graph_with_tracefs graph.tracefs_m3 3 udp=udp:100
	disarm_function_graph
fi
rmmod stk_bench_timer

insmod /lib/modules/stk_bench_tree.ko || exit
tree=/sys/module/stk_bench_tree/parameters

# known RUN COUNT FIRST [OPTION]...: run FIRST once armed, and then a root with COUNT children.
known()
{
	local run=graph.$1 count=$2 first=$3

	shift 3
	echo "$run.truth $(sed -n "s/^$count //p" truths)"
	attempt timed "$run" stkctl funcgraph --strict "$@" stk_bench_root -- \
		sh -c "$first; echo $count >$tree/children" &&
		read_trees "$run" <"$run.out"
}

# start_other ARGUMENT...: start a capture that is armed when this returns, as $another.
start_other()
{
	: >other.out
	stkctl "$@" >other.out 2>&1 &
	another=$!
	while [ -e /proc/$another ] && ! grep -q ^Tracing other.out; do
		sleep 1
	done
	end_other="kill $another; while [ -e /proc/$another ]; do sleep 1; done; sleep 1"
}

for count in 1 300; do
	echo $count >$tree/children
	echo "$count $(cat $tree/ns)"
done >truths
known known1 1 :
known known300 300 :

start_other funcgraph ip_rcv
known after_graph 300 "$end_other"
start_other stackcount -K ip_rcv
known after_count 300 "$end_other"
if attempt arm_function_graph graph.after_tracefs; then
	known after_tracefs 300 "echo nop >$tracing/current_tracer; sleep 1" --include 'stk_bench_*'
	disarm_function_graph
fi

known kprobes 300 : --kprobes
start_other funcgraph --kprobes -m1 ip_rcv
known beside_kprobes 300 : --kprobes
eval "$end_other"
rmmod stk_bench_tree
