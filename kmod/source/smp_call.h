/* SPDX-License-Identifier: GPL-2.0 */
/* A cross call that gives up on a CPU that is stuck. All of these may sleep. */
#ifndef STK_SOURCE_SMP_CALL_H
#define STK_SOURCE_SMP_CALL_H

void stk_smp_call_init(void);
void stk_smp_call_exit(void);

/*
 * Runs @function on @cpu with interrupts off, and waits for it. Fails with
 * -ENXIO if the CPU is offline and -ETIMEDOUT if it takes no interrupts; the
 * function then never runs.
 */
int stk_smp_call_timeout(unsigned int cpu, void (*function)(void *data),
			 void *data);

#endif /* STK_SOURCE_SMP_CALL_H */
