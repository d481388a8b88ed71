/* SPDX-License-Identifier: GPL-2.0 */
/* How the CPUs have spent their time, as mpstat would tell it. */
#ifndef STK_TRIGGER_USAGE_H
#define STK_TRIGGER_USAGE_H

#include <stk/record.h>

struct stk_usage;

/* These may sleep. The second takes NULL. */
struct stk_usage *stk_usage_create(void);
void stk_usage_destroy(struct stk_usage *usage);

/*
 * Fills in the shares since the last call, and the load. Returns the nanoseconds that
 * they cover; or 0, and fills in nothing, if no time has been accounted. Not in an NMI.
 */
u64 stk_usage_measure(struct stk_usage *usage, u64 now,
		      struct stk_metrics *metrics);

#endif /* STK_TRIGGER_USAGE_H */
