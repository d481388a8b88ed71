# SPDX-License-Identifier: GPL-2.0
# User stacks: those of 100 threads, and one with each event.
# shellcheck shell=dash disable=SC2154 # tracers.sh sets $tracing

switches()
{
	cat "/proc/$1"/task/*/status | awk '/ctxt_switches/ { n += $2 } END { print n }'
}

pid=$(sleepers 99) && [ -n "$pid" ] || exit
before=$(switches "$pid")
attempt timed user.pstack stkctl pstack --strict "$pid"
echo "user.pstack.switches $(($(switches "$pid") - before))"
echo "user.pstack.frames $(grep -c '^#' user.pstack.out)"
if with_peers && attempt timed user.eu eu-stack -p "$pid"; then
	echo "user.eu.frames $(grep -c '^#' user.eu.out)"
fi
end_sleepers "$pid"

hook=$(hook_of getppid)
attempt measure user.none getppid=getppid:100000
stk user.count.empty -- stkctl stackcount "$hook" &&
	stk user.count getppid=getppid:100000 -- stkctl stackcount "$hook" &&
	stacks user.count user.count.out getppid
with_peers || exit 0

echo "p:bench/getppid $hook" >>"$tracing/kprobe_events"
attempt measure user.perf getppid=getppid:2000 -- perf record -a \
	--call-graph dwarf --no-buildid -m 32M -e bench:getppid -o perf.data
: >"$tracing/kprobe_events"
