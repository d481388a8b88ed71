// SPDX-License-Identifier: GPL-2.0
/* Describes a capture of stalls. */
#include "cli/options.h"
#include "module/machine.h"

#define MAX_STALL (3600 * NSEC_PER_SEC)

int job_describe_stalls(struct job *job, u64 threshold)
{
	struct capture_spec *spec = &job->spec;

	if (threshold < STK_MIN_STALL || threshold > MAX_STALL)
		return fail_usage("give a stall a time from 1ms to 1h");
	if (job_has(job, "pid") || job_has(job, "tid") ||
	    job_has(job, "comm") || spec->filter.cgroup)
		return fail_usage(
			"a stall is of a CPU, not of a task; of the filters, give only --cpu");
	settings_set(&job->settings, "targets", "stalls");
	if (machine_hides_steal())
		settings_set(&job->settings, "hidden-steal", "1");
	spec->sink = STK_SINK_RING;
	spec->span = STK_A_STALLS;
	spec->span_flags = threshold / NSEC_PER_USEC;
	spec->collect = STK_COLLECT_COMM | STK_COLLECT_TGID | STK_COLLECT_TID |
			STK_COLLECT_KSTACK;
	return 0;
}
