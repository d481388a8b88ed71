/* SPDX-License-Identifier: GPL-2.0 */
/* The span of a wait for a lock that is held. */
#ifndef STK_SPAN_LOCKS_H
#define STK_SPAN_LOCKS_H

#include "capture/capture.h"

/* May sleep. */
int stk_locks_create(struct stk_capture *capture, u32 flags,
		     struct netlink_ext_ack *extack);

#endif /* STK_SPAN_LOCKS_H */
