// SPDX-License-Identifier: GPL-2.0
/* The names of what a condition can test. */
#include "record/metric.h"

#define NAME(field) #field, offsetof(struct stk_metrics, field)

const struct metric metrics[] = { { NAME(usr), 100, "%", false },
				  { NAME(sys), 100, "%", false },
				  { NAME(irq), 100, "%", false },
				  { NAME(softirq), 100, "%", false },
				  { NAME(steal), 100, "%", false },
				  { NAME(iowait), 100, "%", false },
				  { NAME(idle), 100, "%", false },
				  { NAME(load), 100, "", false },
				  { NAME(runnable), 1, "", true },
				  { NAME(blocked), 1, "", true },
				  { NAME(blocked_for), NSEC_PER_SEC, " s",
				    true },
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
