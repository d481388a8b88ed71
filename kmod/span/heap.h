/* SPDX-License-Identifier: GPL-2.0 */
/* The span of a block on a process's heap, from its allocation until it is freed. */
#ifndef STK_SPAN_HEAP_H
#define STK_SPAN_HEAP_H

#include "capture.h"

/* These may sleep. Creating sets @capture->heap, even if it then fails. */
int stk_heap_create(struct stk_capture *capture, u32 flags,
		    struct netlink_ext_ack *extack);
void stk_heap_destroy(struct stk_heap *heap);

/* From a uprobe on a function of the allocator, and outside the guard. May sleep. */
void stk_heap_enter(struct stk_heap *heap, const struct stk_hook *hook);
void stk_heap_return(struct stk_heap *heap, const struct stk_hook *hook,
		     const struct stk_origin *origin);

#endif /* STK_SPAN_HEAP_H */
