# SPDX-License-Identifier: GPL-2.0
# What sched latency adds to a switch, and kmem to an allocation or a free.
# shellcheck shell=dash

switches=switches=switches:20000
packets=udp=udp:20000

# recorded RUN: how many events perf has written.
recorded()
{
	perf report -i perf.data --stats 2>/dev/null |
		awk -v run="$1" '$1 == "SAMPLE" { print run ".events", $3; exit }'
}

attempt measure sums.none $switches $packets
stk sums.sched.empty -- stkctl sched latency --strict &&
	stk sums.sched $switches -- stkctl sched latency --strict
stk sums.kmem.empty -- stkctl kmem --strict &&
	stk sums.kmem $packets -- stkctl kmem --strict
with_peers || exit 0

attempt measure sums.sched.perf $switches -- perf sched record --no-buildid -m 32M &&
	recorded sums.sched.perf
attempt measure sums.kmem.perf $packets -- perf kmem record --no-buildid -m 32M &&
	recorded sums.kmem.perf
