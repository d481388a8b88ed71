/* SPDX-License-Identifier: GPL-2.0 */
/* The span of a block of the kernel's slab allocator, until it is freed. */
#ifndef STK_SPAN_SLAB_H
#define STK_SPAN_SLAB_H

#include "capture/capture.h"

/* May sleep. */
int stk_slab_create(struct stk_capture *capture, u32 flags,
		    struct netlink_ext_ack *extack);

#endif /* STK_SPAN_SLAB_H */
