// SPDX-License-Identifier: GPL-2.0
/* Takes the stacks of the threads that went to sleep before a capture began. */

#include <linux/pid_namespace.h>
#include <linux/sched/signal.h>
#include <linux/sched/task.h>

#include "span/seed_sleepers.h"

void stk_seed_trim(struct stk_event *event, struct task_struct *task,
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

int stk_seed_sleepers(struct stk_span_source *spans, int *next_id,
		      void (*seed)(struct stk_span_source *spans,
				   struct stk_task_desc *desc,
				   struct task_struct *task))
{
	struct stk_capture *capture = spans->capture;
	struct stk_task_desc desc = {
		.event = kvmalloc(STK_TASK_MAX +
					  STK_USTACK_ROOM(STK_EVENT_WORDS),
				  GFP_KERNEL),
		.ns = capture->collector.ns,
		.user = capture->collector.spaces ? &capture->collector : NULL,
		.max_words = STK_EVENT_WORDS,
	};
	int err = desc.event ? 0 : -ENOMEM;

	while (!err && *next_id) {
		bool passes;
		struct task_struct *task = stk_task_next(next_id, &init_pid_ns,
							 &capture->filter,
							 &passes);

		if (!task)
			continue;
		if (passes)
			seed(spans, &desc, task);
		put_task_struct(task);
		cond_resched();
		if (fatal_signal_pending(current))
			err = -EINTR;
		else if (passes && stk_sink_filling(&capture->sink))
			err = -EAGAIN;
	}
	kvfree(desc.event);
	return err;
}
