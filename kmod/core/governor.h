/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Keeps hooks from taking over a CPU's interrupts.
 *
 * With a stack taken in every function of the timer's handler, or of the softirqs that
 * follow it, that can last longer than a tick, and then no task ever runs again. So once
 * events in interrupts, of all captures together, have had more than half of a CPU's
 * time for too long, they pause and are counted as lost. Tasks need no such limit,
 * since the scheduler shares their time out. Trees take no stack for a child, and have
 * none.
 */
#ifndef STK_CORE_GOVERNOR_H
#define STK_CORE_GOVERNOR_H

#include <linux/types.h>

/* These run inside the guard. */
bool stk_governor_paused(void);

/* Around an event in an interrupt. Only a result other than 0 goes to the second. */
u64 stk_governor_enter(void);
void stk_governor_exit(u64 start);

#endif /* STK_CORE_GOVERNOR_H */
