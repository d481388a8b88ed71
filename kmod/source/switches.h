/* SPDX-License-Identifier: GPL-2.0 */
/* An event for each switch of tasks. */
#ifndef STK_SOURCE_SWITCHES_H
#define STK_SOURCE_SWITCHES_H

#include "capture/capture.h"

/* May sleep. */
int stk_switches_create(struct stk_capture *capture, u32 flags,
			struct netlink_ext_ack *extack);

#endif /* STK_SOURCE_SWITCHES_H */
