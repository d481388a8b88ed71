// SPDX-License-Identifier: GPL-2.0
/* Checks a condition in a timer's interrupt, so that no load can keep it from running. */

#include <linux/slab.h>

#include "core/attr.h"
#include "program/program.h"
#include "trigger/condition.h"
#include "trigger/task_states.h"
#include "trigger/trigger.h"
#include "trigger/usage.h"

struct stk_condition {
	struct stk_trigger *trigger;
	struct stk_program program;
	u64 every;
	bool wants_states;

	/* The timer owns these. */
	struct hrtimer timer;
	u64 next_check;
	u64 next_piece; /* of a count of task states that is under way */
	struct stk_usage *usage;
	struct stk_task_states states;
	struct stk_firing seen; /* the latest values */
	bool pending; /* their window has not been tested */
	char room[STK_VALUE_ROOM] __aligned(STK_ALIGN);
};

static void stk_condition_test(struct stk_condition *condition)
{
	const struct stk_firing *seen = &condition->seen;
	const struct stk_origin origin = { STK_AT_SAMPLE, .raw = &seen->metrics,
					   .raw_size = sizeof(seen->metrics) };
	struct stk_run run = { &origin, &init_pid_ns, condition->room };
	struct stk_guard guard;

	if (!condition->pending)
		return;
	condition->pending = false;
	if (!seen->window || (condition->wants_states &&
			      !(seen->header.flags & STK_FIRING_CENSUS)))
		return;
	if (!stk_guard_enter(&guard))
		return;
	if (stk_guard_watched() && stk_program_run(&condition->program, &run))
		stk_trigger_pull(condition->trigger, seen);
	stk_guard_exit(&guard);
}

static enum hrtimer_restart stk_condition_tick(struct hrtimer *timer)
{
	struct stk_condition *condition =
		container_of(timer, struct stk_condition, timer);
	struct stk_task_states *states = &condition->states;
	struct stk_firing *seen = &condition->seen;
	u64 now = ktime_get_ns(), next;
	bool due = now >= condition->next_check;

	if (due) {
		/* The walk outlasted this window, so the one before has to do. */
		stk_condition_test(condition);
		condition->pending = true;
		stk_usage_measure(condition->usage, now, seen);
		/* To catch up after a late check would make a window too short to tell. */
		condition->next_check = now + condition->every;
	}
	if (states->next_id ? now >= condition->next_piece :
			      due && condition->wants_states) {
		if (stk_task_states_step(states, &seen->metrics))
			seen->header.flags = (seen->header.flags &
					      STK_FIRING_ESTIMATED) |
					     STK_FIRING_CENSUS | states->flags;
		condition->next_piece = ktime_get_ns() + STK_TASK_STATES_PAUSE;
	}
	if (!states->next_id)
		stk_condition_test(condition);

	next = condition->next_check;
	if (states->next_id)
		next = min(next, condition->next_piece);
	hrtimer_set_expires(timer, ns_to_ktime(next));
	return HRTIMER_RESTART;
}

int stk_condition_create(struct stk_condition **result,
			 struct stk_trigger *trigger, struct nlattr **attrs,
			 struct netlink_ext_ack *extack)
{
	const struct nlattr *ops = attrs[STK_TRIGGER_A_CONDITION];
	const struct nlattr *period = attrs[STK_TRIGGER_A_EVERY];
	u64 every = stk_attr_u64(period, 0);
	struct stk_condition *condition;
	int err;

	if (!ops && !period && !attrs[STK_TRIGGER_A_CENSUS])
		return 0;
	if (!ops || every < STK_MIN_EVERY || every > STK_MAX_EVERY)
		return stk_refuse(
			extack, -EINVAL,
			"a condition needs a program, and a period from 10 ms to an hour");
	condition = kzalloc(sizeof(*condition), GFP_KERNEL);
	if (!condition)
		return -ENOMEM;
	condition->trigger = trigger;
	condition->every = every;
	condition->wants_states = attrs[STK_TRIGGER_A_CENSUS];
	hrtimer_setup(&condition->timer, stk_condition_tick, CLOCK_MONOTONIC,
		      HRTIMER_MODE_REL_HARD);
	*result = condition;

	err = stk_program_init(&condition->program, ops, NULL, true, extack);
	if (err)
		return err;
	if (condition->program.reads)
		return stk_refuse_attr(extack, -EINVAL, ops,
				       "a condition reads no memory");
	condition->usage = stk_usage_create();
	return condition->usage ? 0 : -ENOMEM;
}

void stk_condition_start(struct stk_condition *condition)
{
	u64 now = ktime_get_ns();

	if (!condition)
		return;
	/* The first window opens here, so it has no gap before it. */
	stk_usage_measure(condition->usage, now, &condition->seen);
	condition->next_check = now + condition->every;
	/* Not pinned: it moves on when its CPU goes offline. */
	hrtimer_start(&condition->timer, ns_to_ktime(condition->every),
		      HRTIMER_MODE_REL_HARD);
}

void stk_condition_stop(struct stk_condition *condition)
{
	if (condition)
		hrtimer_cancel(&condition->timer);
}

void stk_condition_destroy(struct stk_condition *condition)
{
	if (!condition)
		return;
	stk_usage_destroy(condition->usage);
	stk_program_destroy(&condition->program);
	kfree(condition);
}
