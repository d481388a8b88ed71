/* SPDX-License-Identifier: GPL-2.0 */
/* Samples by perf's counters. All may sleep, and need @capture->lock. */
#ifndef STK_SOURCE_COUNTER_H
#define STK_SOURCE_COUNTER_H

#include "capture/capture.h"

int stk_counter_add(struct stk_source *source,
		    const struct stk_counter *request, struct nlattr **attrs,
		    struct netlink_ext_ack *extack);
int stk_counters_arm(struct stk_capture *capture,
		     struct netlink_ext_ack *extack);
void stk_counters_remove(struct stk_capture *capture);

/* With STK_HAS_WATCHPOINTS, for the module notifier. It needs no lock. */
void stk_watchpoints_follow(struct module *mod, bool coming);

#endif /* STK_SOURCE_COUNTER_H */
