/* SPDX-License-Identifier: GPL-2.0 */
/* Tells stk's own trampoline which calls the trees want. All of this needs STK_HAS_TRAMPOLINE. */
#ifndef STK_SPAN_TRAMPOLINE_H
#define STK_SPAN_TRAMPOLINE_H

#include "arch/trampoline.h"
#include "compat/tracepoints.h"

struct stk_tree_span;

/* For a new user, before any site calls it. */
void stk_trampoline_reset(void);

/* Under the lock of hooks, before the root can run. May sleep. */
void stk_trampoline_add_root(struct stk_tree_span *span, unsigned long site);

/* With interrupts off: all calls of the current task are wanted from now on. */
void stk_trampoline_open(void);

/* The user's probe for sched_switch. */
void stk_trampoline_switch(void *data, STK_SCHED_SWITCH_ARGS(prev, next));

#endif /* STK_SPAN_TRAMPOLINE_H */
