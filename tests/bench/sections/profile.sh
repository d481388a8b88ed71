# SPDX-License-Identifier: GPL-2.0
# A sample with both stacks, and a switch in an off-CPU profile.
# shellcheck shell=dash

# About as many samples as 999 Hz gives in ten seconds.
hertz=4999
parse=parse=parse:8000
switches=switches=switches:20000

attempt measure profile.none $parse $switches
stk profile.empty -- stkctl profile -F $hertz -o stk.data &&
	stk profile.cpu $parse -- stkctl profile -F $hertz -o stk.data &&
	echo "profile.cpu.bytes $(wc -c <stk.data)" &&
	echo "profile.cpu.cut $(stkctl report --folded stk.data 2>/dev/null |
		awk '/^measure;\[stack/ { n += $NF } END { print n + 0 }')"
stk profile.off.empty -- stkctl profile --mode off-cpu -K -f &&
	stk profile.off $switches -- stkctl profile --mode off-cpu -K -f
with_peers || exit 0

# Like stk, it takes no samples of an idle CPU.
if attempt measure profile.perf $parse -- perf record -a -e cpu-clock:I -F $hertz \
	--call-graph dwarf --no-buildid -m 32M -o perf.data; then
	echo "profile.perf.bytes $(wc -c <perf.data)"
	sed -n 's/.*(\([0-9]*\) samples).*/profile.perf.events \1/p' profile.perf.err
fi
# shellcheck disable=SC2016 # bpftrace's variables
attempt measure profile.bpftrace $switches -- bpftrace -e '
	kprobe:finish_task_switch* {
		@since[((struct task_struct *)arg0)->pid] = nsecs;
		$since = @since[tid];
		if ($since) {
			@[comm, kstack] = sum(nsecs - $since);
			delete(@since[tid]);
		}
	}'
