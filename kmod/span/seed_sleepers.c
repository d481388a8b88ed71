// SPDX-License-Identifier: GPL-2.0
/* Takes the stacks of the threads that went to sleep before a capture began. */

#include <linux/pid_namespace.h>
#include <linux/sched/signal.h>
#include <linux/sched/task.h>

#include "base/task_state.h"
#include "span/seed_sleepers.h"
#include "span/sleep.h"

void stk_survey_trim(struct stk_event *event, struct task_struct *task,
		     const struct stk_collector *collector)
{
	void *from = event + 1, *to = from,
	     *end = (void *)event + event->header.size;

	while (from < end) {
		const struct stk_header part = *(struct stk_header *)from;

		if (part.type == STK_PART_WHO &&
		    collector->what & STK_COLLECT_WHO) {
			to = stk_collect_who(to, task, collector->what,
					     collector->ns);
		} else if (part.type >= STK_PART_UREGS ||
			   (part.type == STK_PART_KSTACK &&
			    collector->what & STK_COLLECT_KSTACK)) {
			memmove(to, from, part.size);
			to += part.size;
		}
		from += part.size;
	}
	event->header.size = to - (void *)event;
	event->time = 0;
}

static void stk_survey_task(struct stk_follower *follower,
			    struct stk_portrait *portrait,
			    struct task_struct *task)
{
	struct stk_sleep *sleep = stk_to_sleep(follower);
	unsigned long switches = stk_task_switches(task);
	struct stk_event *site = NULL;

	if (stk_task_stayed_out(task, switches)) {
		site = portrait->event;
		stk_task_portray(portrait, task, !sleep->delays);
		stk_survey_trim(site, task, &follower->capture->collector);
	}
	stk_sleep_adopt(sleep, task, site, switches);
}

int stk_survey(struct stk_follower *follower, int *next_id,
	       void (*visit)(struct stk_follower *follower,
			     struct stk_portrait *portrait,
			     struct task_struct *task))
{
	struct stk_capture *capture = follower->capture;
	struct stk_portrait portrait = {
		.event = kvmalloc(STK_TASK_MAX +
					  STK_USTACK_ROOM(STK_EVENT_WORDS),
				  GFP_KERNEL),
		.ns = capture->collector.ns,
		.user = capture->collector.spaces ? &capture->collector : NULL,
		.max_words = STK_EVENT_WORDS,
	};
	int err = portrait.event ? 0 : -ENOMEM;

	while (!err && *next_id) {
		bool passes;
		struct task_struct *task = stk_task_next(next_id, &init_pid_ns,
							 &capture->filter,
							 &passes);

		if (!task)
			continue;
		if (passes)
			visit(follower, &portrait, task);
		put_task_struct(task);
		cond_resched();
		if (fatal_signal_pending(current))
			err = -EINTR;
		else if (passes && stk_sink_filling(&capture->sink))
			err = -EAGAIN;
	}
	kvfree(portrait.event);
	return err;
}

int stk_sleep_survey(struct stk_follower *follower)
{
	struct stk_sleep *sleep = stk_to_sleep(follower);

	/* A switch that found the capture dead must be over. */
	if (sleep->next_id == 1) {
		stk_guard_wait();
		if (sleep->delays)
			stk_delays_survey(sleep->delays);
	}
	return stk_survey(follower, &sleep->next_id, stk_survey_task);
}
