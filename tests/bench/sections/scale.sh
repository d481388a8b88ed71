# SPDX-License-Identifier: GPL-2.0
# Time and memory at the usual size of each job, and at ten times that.
# shellcheck shell=dash

for count in 500 5000; do
	pid=$(sleepers $((count - 1))) && [ -n "$pid" ] || exit
	dump_with_stk scale.threads$count &&
		read_tasks scale.threads$count scale.threads$count.out
	end_sleepers "$pid"
done

# Work that is paced stands for a system that the reader can keep up with.
insmod /lib/modules/stk_bench_stacks.ko || exit
for count in 1000 10000; do
	run=scale.stacks$count
	stk $run work=stacks:$count@20000 -- \
		stkctl stackcount --strict --folded -K stk_bench_leaf &&
		echo "$run.found $(wc -l <$run.out)"
done
stk scale.empty -- stkctl stackcount --strict --folded -K stk_bench_leaf
rmmod stk_bench_stacks

stk scale.trees few=udp:500@2000 many=udp:5000@2000 -- \
	stkctl funcgraph --strict ip_rcv
true
