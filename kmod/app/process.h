/* SPDX-License-Identifier: GPL-2.0 */
/* The address spaces that have enable bits. All of these may sleep. */
#ifndef STK_APP_PROCESS_H
#define STK_APP_PROCESS_H

#include "app/bit.h"

int stk_app_processes_init(void);
void stk_app_processes_exit(void);

/* For the calling process, without stk_app_lock. */
bool stk_app_process_has(const struct stk_app_bit *bit);
int stk_app_process_add(const struct stk_app_bit *bit);
int stk_app_process_remove(const struct stk_app_bit *bit);

/* These three need stk_app_lock. */

/* Forgets the bits of programs that have gone. */
void stk_app_processes_sweep(void);
/* One capture more, or less, wants @event. */
void stk_app_bits_change(struct stk_app_event *event, bool more);
/* Starts to write what has changed. True if there is anything to wait for. */
bool stk_app_bits_update(void);

/* Without the lock. Gives up on a process whose memory does not answer. */
void stk_app_bits_wait(void);

#endif /* STK_APP_PROCESS_H */
