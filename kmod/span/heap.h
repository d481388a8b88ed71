/* SPDX-License-Identifier: GPL-2.0 */
/* The span of a block on a process's heap, from its allocation until it is freed. */
#ifndef STK_SPAN_HEAP_H
#define STK_SPAN_HEAP_H

#include "span/user_call.h"

/* These may sleep. Creating sets @capture->heap, even if it then fails. */
int stk_heap_create(struct stk_capture *capture, u32 flags,
		    struct netlink_ext_ack *extack);
/* After the last handler. */
void stk_heap_stop(struct stk_heap *heap);
void stk_heap_destroy(struct stk_heap *heap);

/* From uprobes on a function of the allocator, and outside the guard. May sleep. */
void stk_heap_enter(struct stk_heap *heap, const struct stk_user_call *call,
		    const struct stk_user_regs *regs);
void stk_heap_return(struct stk_heap *heap, const struct stk_user_call *call,
		     const struct stk_origin *origin);
/* The function jumps to code that has no uprobes. */
void stk_heap_leave(struct stk_heap *heap, const struct stk_user_call *call);

#endif /* STK_SPAN_HEAP_H */
