# SPDX-License-Identifier: GPL-2.0
# A tracepoint's event that is recorded, and a function's that a filter rejects.
# shellcheck shell=dash disable=SC2154 # tracers.sh sets $tracing

work=getppid=getppid:100000
hook=$(hook_of getppid)

attempt measure trace.none $work
stk trace.point $work -- stkctl trace --strict -o stk.data t:syscalls:sys_enter_getppid
stk trace.other $work -- stkctl trace --strict -o stk.data --comm measure t:raw_syscalls:sys_enter
stk trace.floor $work -- stkctl trace --strict --filter 'cpu > 9' t:syscalls:sys_enter_getppid
# shellcheck disable=SC2016 # stkctl's name
stk trace.reject $work -- stkctl trace --strict --filter '$arg2:s32 == 99' "$hook"
with_peers || exit 0

attempt measure trace.perf $work -- perf record -a --no-buildid -m 32M \
	-e syscalls:sys_enter_getppid -o perf.data
attempt measure trace.perf_other $work -- perf record -a --no-buildid -m 32M \
	-e raw_syscalls:sys_enter --exclude-perf -o perf.data

echo "p:bench/getppid $hook type=\$arg2:s32" >>"$tracing/kprobe_events"
echo 'type == 99' >"$tracing/events/bench/getppid/filter"
echo 1 >"$tracing/events/bench/getppid/enable"
from_tracefs trace.kprobe $work
echo 0 >"$tracing/events/bench/getppid/enable"
: >"$tracing/kprobe_events"
