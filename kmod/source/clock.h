/* SPDX-License-Identifier: GPL-2.0 */
/* Samples by a timer on each CPU. All may sleep, and need @capture->lock. */
#ifndef STK_SOURCE_CLOCK_H
#define STK_SOURCE_CLOCK_H

#include "capture/capture.h"

int stk_clock_add(struct stk_source *source, const struct stk_counter *request,
		  struct netlink_ext_ack *extack);
/* In ns. Any context. The first is 0 with high-resolution timers. */
u64 stk_clock_tick_length(void);
u64 stk_clock_period(const struct stk_clock *clock);

/* These take NULL. */
int stk_clock_arm(struct stk_clock *clock);
void stk_clock_destroy(struct stk_clock *clock);

#endif /* STK_SOURCE_CLOCK_H */
