/* SPDX-License-Identifier: GPL-2.0 */
/* One thread's phases in the span of sleeps, and the measures that they end in. */
#ifndef STK_SPAN_THREAD_H
#define STK_SPAN_THREAD_H

#include "span/sleep.h"

/* The phase of a thread that is no longer followed, or not yet. */
#define STK_NO_PHASE 0

struct stk_thread {
	struct stk_open open; /* the key is the task, which is never looked at */
	u32 phase; /* STK_SPAN_RUNNING, STK_SPAN_WAITING or STK_SPAN_ASLEEP */
	u16 flags; /* STK_SPAN_NEW */
	u64 since;
	u64 ran; /* since its last sample */
	u64 stack_id;
	u64 waker;
	struct stk_who who;
	struct stk_queued queued[]; /* one, with STK_SLEEP_DELAYS */
};

/* A thread while its bucket is locked. */
struct stk_held {
	struct stk_open_bucket *bucket;
	struct stk_thread *thread; /* NULL if it is not followed */
};

static __always_inline struct stk_held stk_thread_hold(struct stk_sleep *sleep,
						       struct task_struct *task)
{
	struct stk_open_bucket *bucket = stk_opens_lock(&sleep->threads, 0,
							(unsigned long)task);

	return (struct stk_held){ bucket, stk_opens_find(bucket, 0,
							 (unsigned long)task) };
}

/* These run inside the guard, with the thread's bucket locked. */

/* Sets @held->thread, or counts a loss. */
bool stk_thread_follow(struct stk_sleep *sleep, struct stk_held *held,
		       struct task_struct *task);
/* @thread is the current task's. */
void stk_thread_rename(const struct stk_sleep *sleep,
		       struct stk_thread *thread);
/* Ends the thread's phase, and begins @phase. */
void stk_thread_turn(struct stk_sleep *sleep, struct stk_thread *thread,
		     u32 phase, u64 now);
void stk_thread_end(struct stk_sleep *sleep, struct stk_thread *thread,
		    u64 now);
/* Ends @held->thread, if there is one, and frees it. */
void stk_thread_drop(struct stk_sleep *sleep, struct stk_held *held, u64 now);
/* The id of @event's stacks; 0 if it is NULL, or they were lost. */
u64 stk_thread_put_stack(struct stk_sleep *sleep, struct stk_event *event,
			 u16 flags);
/* A thread that was woken before it had gone to sleep has no use for its waker. */
void stk_thread_forget_waker(struct stk_sleep *sleep,
			     struct stk_thread *thread);

#endif /* STK_SPAN_THREAD_H */
