/* SPDX-License-Identifier: GPL-2.0 */
/* How the CPUs have spent their time, in mpstat's terms. */
#ifndef STK_TRIGGER_USAGE_H
#define STK_TRIGGER_USAGE_H

#include <stk/record.h>

struct stk_usage;

/* These may sleep. The second takes NULL. */
struct stk_usage *stk_usage_create(void);
void stk_usage_destroy(struct stk_usage *usage);

/*
 * Fills in the shares since the last call, the load, and the window that they cover, which
 * is 0 if no time has been accounted. Not in an NMI.
 */
void stk_usage_measure(struct stk_usage *usage, u64 now,
		       struct stk_firing *seen);

#endif /* STK_TRIGGER_USAGE_H */
