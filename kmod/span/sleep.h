/* SPDX-License-Identifier: GPL-2.0 */
/* The span that follows each thread from running to asleep, waiting and running again. */
#ifndef STK_SPAN_SLEEP_H
#define STK_SPAN_SLEEP_H

#include "capture.h"
#include "span/open.h"
#include "tracepoint.h"

struct stk_sleep {
	struct stk_capture *capture;
	bool wall;
	bool waker;
	/* Until then, threads are followed and time stands still. */
	bool open;
	struct stk_opens threads;

	struct stk_tracepoint probes[4];
	int next_id; /* of the survey */
	unsigned int next_bucket; /* of the closing */
};

/* These may sleep. Creating sets @capture->sleep, even if it then fails. */
int stk_sleep_create(struct stk_capture *capture, u32 flags,
		     struct netlink_ext_ack *extack);
void stk_sleep_destroy(struct stk_sleep *sleep);
int stk_sleep_arm(struct stk_sleep *sleep, struct netlink_ext_ack *extack);
void stk_sleep_disarm(struct stk_sleep *sleep);

/*
 * These two may sleep, and return -EAGAIN if the sink is to be drained first. The first
 * finds, in a live capture, the threads that have not switched since it was armed. The
 * second ends all spans, after it is disarmed.
 */
int stk_sleep_survey(struct stk_sleep *sleep);
int stk_sleep_close(struct stk_sleep *sleep);

/* Lets time run, once the capture has its start. */
static inline void stk_sleep_open(struct stk_sleep *sleep)
{
	/* Pairs with stk_sleep_now(). */
	smp_store_release(&sleep->open, true);
}

/*
 * For the survey; may sleep. Follows @task unless it is followed already. @site has its
 * stacks, from when it was off its CPU after @switches; or is NULL if it was running.
 */
void stk_sleep_adopt(struct stk_sleep *sleep, struct task_struct *task,
		     struct stk_event *site, unsigned long switches);

/* Inside the guard: gives @sample the time that the current task has run. */
void stk_sleep_sample(struct stk_sleep *sleep, struct stk_event *sample);

#endif /* STK_SPAN_SLEEP_H */
