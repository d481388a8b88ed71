// SPDX-License-Identifier: GPL-2.0
/* In place of source/counter.c: every counter is refused. */

#include "source/counter.h"

int stk_counter_add(struct stk_source *source,
		    const struct stk_counter *request, struct nlattr **attrs,
		    struct netlink_ext_ack *extack)
{
	return stk_refuse(extack, -EOPNOTSUPP,
			  "counters need CONFIG_PERF_EVENTS");
}

int stk_counters_arm(struct stk_capture *capture,
		     struct netlink_ext_ack *extack)
{
	return 0;
}

void stk_counters_remove(struct stk_capture *capture)
{
}
