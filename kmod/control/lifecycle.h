/* SPDX-License-Identifier: GPL-2.0 */
/* The life of a capture: made, started once, stopped once, destroyed. */
#ifndef STK_CONTROL_LIFECYCLE_H
#define STK_CONTROL_LIFECYCLE_H

#include "capture/capture.h"

/* All of these may sleep. A capture is made for the calling process. */
struct stk_capture *stk_capture_create(struct nlattr **attrs,
				       struct netlink_ext_ack *extack);
void stk_capture_destroy(struct stk_capture *capture);

/* The caller holds @capture->lock. */
int stk_capture_add_counter(struct stk_source *source,
			    const struct stk_counter *counter,
			    struct nlattr **attrs,
			    struct netlink_ext_ack *extack);
/* @duration is 0 for no limit. These two may return -EAGAIN; see the protocol. */
int stk_capture_start(struct stk_capture *capture, u64 duration,
		      struct netlink_ext_ack *extack);
int stk_capture_stop(struct stk_capture *capture);
void stk_capture_totals(struct stk_capture *capture, struct stk_counters *sum);

#endif /* STK_CONTROL_LIFECYCLE_H */
