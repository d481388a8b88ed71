/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Keeps hooks from taking over a CPU's interrupts.
 *
 * With a stack taken in every function of the timer's handler, that can last longer
 * than a tick, and then no task ever runs again. So events in hard interrupts get
 * half of a CPU's time, for all captures together. The rest are counted as lost.
 * Trees take no stack for a child, and are not limited.
 * Tasks and softirqs need no such limit, since the scheduler shares their time out.
 */
#ifndef STK_GOVERNOR_H
#define STK_GOVERNOR_H

#include <linux/types.h>

/* Inside the guard. If the first lets an event in, call the second after it. */
bool stk_governor_enter(void);
void stk_governor_exit(void);

#endif /* STK_GOVERNOR_H */
