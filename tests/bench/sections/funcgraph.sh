# SPDX-License-Identifier: GPL-2.0
# Call trees of ip_rcv: their cost, the cost to other work, and their durations.
# shellcheck shell=dash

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
for count in 1 300; do
	echo $count >$tree/children
	echo "graph.known$count.truth $(cat $tree/ns)"
	attempt timed graph.known$count stkctl funcgraph --strict stk_bench_root -- \
		sh -c "echo $count >$tree/children" &&
		read_trees graph.known$count <graph.known$count.out
done
rmmod stk_bench_tree
