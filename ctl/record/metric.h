/* SPDX-License-Identifier: GPL-2.0 */
/* The names of what a condition can test. */
#ifndef STKCTL_RECORD_METRIC_H
#define STKCTL_RECORD_METRIC_H

#include "record/record.h"

struct metric {
	const char *name;
	u32 offset; /* in struct stk_metrics */
	u32 scale; /* what 1, as the user writes it, is there */
	const char *unit;
	bool needs_census;
};

/* Ends with {}. */
extern const struct metric metrics[];

/* Such as "12.50", without the unit. */
void metric_format(struct buf *text, const struct metric *metric,
		   const struct stk_metrics *values);

#endif /* STKCTL_RECORD_METRIC_H */
