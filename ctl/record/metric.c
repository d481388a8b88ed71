// SPDX-License-Identifier: GPL-2.0
/* The names of what a condition can test. */
#include "record/metric.h"

#define AT(field) offsetof(struct stk_metrics, field)

const struct metric metrics[] = { { "usr", AT(usr), 100, "%", false },
				  { "sys", AT(sys), 100, "%", false },
				  { "irq", AT(irq), 100, "%", false },
				  { "softirq", AT(softirq), 100, "%", false },
				  { "steal", AT(steal), 100, "%", false },
				  { "iowait", AT(iowait), 100, "%", false },
				  { "idle", AT(idle), 100, "%", false },
				  { "load", AT(load), 100, "", false },
				  { "runnable", AT(runnable), 1, "", true },
				  { "blocked", AT(blocked), 1, "", true },
				  { "blocked_for", AT(blocked_for),
				    NSEC_PER_SEC, " s", true },
				  {} };

void metric_format(struct buf *text, const struct metric *metric,
		   const struct stk_metrics *values)
{
	u64 value = ((const u64 *)values)[metric->offset / sizeof(u64)];

	buf_add_dec(text, value / metric->scale, 1);
	if (metric->scale == 1)
		return;
	buf_add_char(text, '.');
	buf_add_dec(text, value % metric->scale * 100 / metric->scale, 2);
}
