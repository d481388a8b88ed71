# SPDX-License-Identifier: GPL-2.0
# A sample with both stacks, and a switch in an off-CPU profile.
# shellcheck shell=dash disable=SC2086 # $record is a command line

# About as many samples as 999 Hz gives in ten seconds.
hertz=4999
parse=parse=parse:8000
switches=switches=switches:20000

attempt measure profile.none $parse $switches
stk profile.empty -- stkctl profile -F $hertz -o stk.data &&
	stk profile.cpu $parse -- stkctl profile -F $hertz -o stk.data &&
	echo "profile.cpu.size $(wc -c <stk.data)" &&
	echo "profile.cpu.cut $(stkctl report --folded stk.data 2>/dev/null |
		awk '/^measure;\[stack/ { n += $NF } END { print n + 0 }')"
stk profile.off.empty -- stkctl profile --mode off-cpu -K -f &&
	stk profile.off $switches -- stkctl profile --mode off-cpu -K -f
with_peers || exit 0

samples_of_perf()
{
	perf report -i perf.data --stats 2>/dev/null |
		awk -v run="$1" '$1 == "SAMPLE" { print run ".events", $3; exit }'
}

# Like stk, it takes no samples of an idle CPU.
record="perf record -a -e cpu-clock:I -F $hertz --call-graph dwarf --no-buildid -m 32M -o perf.data"
if attempt measure profile.perf $parse -- $record; then
	echo "profile.perf.size $(wc -c <perf.data)"
	samples_of_perf profile.perf
fi
# Fewer samples, since this takes so long.
attempt measure profile.short parse=parse:800 -- $record &&
	attempt timed profile.script perf script -i perf.data --no-inline &&
	samples_of_perf profile.script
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
