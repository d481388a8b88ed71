/* SPDX-License-Identifier: GPL-2.0 */
/* The address spaces that have enable bits. All of these may sleep. */
#ifndef STK_APP_PROCESS_H
#define STK_APP_PROCESS_H

#include <linux/workqueue.h>

#include "app/bit.h"

struct stk_app_process {
	struct hlist_node by_mm;
	struct list_head node;
	struct mm_struct *mm;
	atomic_t references; /* one for having bits, and those of callers and work */
	/* Changed under stk_app_lock, stk_app_fork_lock and, if @mm lives, @lock. */
	struct stk_app_bits *bits;
	struct mutex lock; /* over writes to @mm; taken before stk_app_lock */
	unsigned long updated; /* the last change that has been written */
	bool awaited;
	struct work_struct update;
};

int stk_app_processes_init(void);
void stk_app_processes_exit(void);

/* These need stk_app_lock. */

/* The caller's, with a reference; or NULL. */
struct stk_app_process *stk_app_process_own(void);
/* A new one for the caller, with a reference; or an error pointer. */
struct stk_app_process *stk_app_process_make(void);
void stk_app_process_put(struct stk_app_process *process);
/* Takes over @bits, and may free @process. */
void stk_app_process_set(struct stk_app_process *process,
			 struct stk_app_bits *bits);

/* Forgets the bits of programs that have gone. */
void stk_app_processes_sweep(void);
/* One capture more, or less, wants @event. */
void stk_app_bits_change(struct stk_app_event *event, bool more);
/* Starts to write what has changed. True if there is anything to wait for. */
bool stk_app_bits_update(void);

/* Without the lock. Gives up on a process whose memory does not answer. */
void stk_app_bits_wait(void);

#endif /* STK_APP_PROCESS_H */
