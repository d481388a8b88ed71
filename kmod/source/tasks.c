// SPDX-License-Identifier: GPL-2.0
/*
 * A walk over all tasks, and then all CPUs. Its only position is the next id, so
 * it holds no lock between two tasks, and can rest there for any time.
 */

#include <linux/file.h>
#include <linux/mm.h>
#include <linux/pid_namespace.h>
#include <linux/sched/task.h>
#include <linux/slab.h>
#include <stk/netlink.h>

#include "capture/capture.h"
#include "collect/task.h"
#include "collect/wait.h"
#include "core/filter.h"
#include "source/tasks.h"

#define STK_STATE_LETTERS "RSDTtXZPI"
#define STK_WALK_PIECE 2048

struct stk_walk {
	struct stk_filter filter;
	char states[sizeof(STK_STATE_LETTERS)];
	u64 blocked_for;
	bool sched;
	struct stk_wait_search *chains; /* or NULL */
	struct file *capture; /* that takes the mappings; or NULL */

	int next_id; /* 0 once the tasks are done */
	unsigned int next_cpu;
	u32 sent; /* bytes of the event that have gone out */
	bool ready; /* @desc holds the event to hand out */
	struct stk_task_desc desc;
};

static int stk_walk_init_user(struct stk_walk *walk, const struct nlattr *fd,
			      struct netlink_ext_ack *extack)
{
	struct stk_capture *capture;

	capture = walk->capture ? walk->capture->private_data : NULL;
	if (!capture || !capture->collector.spaces)
		return stk_refuse_attr(
			extack, -EBADF, fd,
			"not the file of a capture with user stacks");
	walk->desc.user = &capture->collector;
	walk->desc.max_words = STK_DUMP_WORDS;
	return 0;
}

static int stk_walk_init(struct stk_walk *walk, struct nlattr **attrs,
			 struct netlink_ext_ack *extack)
{
	const char *states = STK_STATE_LETTERS;
	size_t room = STK_TASK_MAX;

	if (attrs[STK_A_STATES])
		states = nla_data(attrs[STK_A_STATES]);
	if (!*states || states[strspn(states, STK_STATE_LETTERS)] ||
	    strscpy(walk->states, states, sizeof(walk->states)) < 0)
		return stk_refuse_attr(extack, -EINVAL, attrs[STK_A_STATES],
				       "states are letters of " STK_STATE_LETTERS
				       ", each once");
	walk->blocked_for = stk_attr_u64(attrs[STK_A_BLOCKED_FOR], 0);
	walk->sched = attrs[STK_A_SCHED];
	walk->next_id = 1;

	if (attrs[STK_A_CHAINS]) {
		walk->chains = stk_wait_search_create();
		if (!walk->chains)
			return -ENOMEM;
		room += sizeof(struct stk_wait);
	}
	if (attrs[STK_A_FD]) {
		int err = stk_walk_init_user(walk, attrs[STK_A_FD], extack);

		if (err)
			return err;
		room += STK_USTACK_ROOM(STK_DUMP_WORDS);
	}
	walk->desc.event = kvmalloc(room, GFP_KERNEL);
	if (!walk->desc.event)
		return -ENOMEM;
	return stk_filter_init(&walk->filter, attrs[STK_A_FILTER], false,
			       extack);
}

struct stk_walk *stk_walk_create(struct nlattr **attrs, struct file *capture,
				 struct netlink_ext_ack *extack)
{
	struct stk_walk *walk = kzalloc(sizeof(*walk), GFP_KERNEL);
	int err;

	if (!walk) {
		if (capture)
			fput(capture);
		return ERR_PTR(-ENOMEM);
	}
	walk->capture = capture;
	walk->desc.ns = get_pid_ns(task_active_pid_ns(current));

	err = stk_walk_init(walk, attrs, extack);
	if (err) {
		stk_walk_destroy(walk);
		return ERR_PTR(err);
	}
	return walk;
}

void stk_walk_destroy(struct stk_walk *walk)
{
	stk_filter_destroy(&walk->filter);
	if (walk->capture)
		fput(walk->capture);
	kvfree(walk->chains);
	kvfree(walk->desc.event);
	put_pid_ns(walk->desc.ns);
	kfree(walk);
}

void stk_walk_rewind(struct stk_walk *walk)
{
	walk->sched = true;
	walk->next_id = 1;
	walk->next_cpu = 0;
	walk->sent = 0;
	walk->ready = false;
}

static bool stk_walk_wants(const struct stk_walk *walk, char state,
			   u64 blocked_time)
{
	return strchr(walk->states, state) && blocked_time >= walk->blocked_for;
}

static bool stk_walk_step_task(struct stk_walk *walk)
{
	struct stk_task_desc *desc = &walk->desc;
	bool listed, found;
	struct task_struct *task = stk_task_next(&walk->next_id, desc->ns,
						 &walk->filter, &listed);

	if (!task)
		return false;

	listed = listed && stk_walk_wants(walk, task_state_to_char(task),
					  walk->blocked_for ?
						  stk_task_blocked(task).most :
						  0);
	if (listed || walk->chains) {
		stk_task_describe(desc, task, true);
		/* What counts is the state that goes with the stack. */
		listed = listed && stk_walk_wants(walk, desc->state->state,
						  desc->state->blocked_time);
	}
	found = listed || walk->chains || (walk->sched && stk_task_busy(task));
	if (listed)
		desc->event->header.flags = STK_EVENT_LISTED;
	if (walk->chains)
		stk_wait_describe(walk->chains, desc, task);
	else if (found && !listed)
		stk_task_describe(desc, task, false);
	put_task_struct(task);

	/* Its id is another if it has been reaped, or became the leader by exec. */
	return found && desc->who->tid == walk->next_id - 1;
}

static bool stk_walk_step_cpu(struct stk_walk *walk)
{
	struct stk_event *event = walk->desc.event;
	unsigned int cpu = walk->next_cpu++;
	int err;

	if (!cpu_online(cpu))
		return false;
	err = stk_task_describe_cpu(&walk->desc, cpu);
	if (err == -ETIMEDOUT) {
		stk_collect_head(event, cpu);
		event->header.size = sizeof(*event);
		event->header.flags = STK_EVENT_NO_ANSWER;
	} else if (err) {
		return false;
	}
	event->header.flags |= STK_EVENT_CURRENT;
	return true;
}

const void *stk_walk_peek(struct stk_walk *walk, u32 *size)
{
	while (!walk->ready) {
		cond_resched();
		if (walk->next_id)
			walk->ready = stk_walk_step_task(walk);
		else if (walk->sched && walk->next_cpu < nr_cpu_ids)
			walk->ready = stk_walk_step_cpu(walk);
		else
			return NULL;
	}
	*size = walk->desc.event->header.size - walk->sent;
	/* Only a user stack makes an event too large for a message. */
	if (walk->capture)
		*size = min_t(u32, *size, STK_WALK_PIECE);
	return (void *)walk->desc.event + walk->sent;
}

void stk_walk_advance(struct stk_walk *walk, u32 size)
{
	walk->sent += size;
	if (walk->sent == walk->desc.event->header.size) {
		walk->sent = 0;
		walk->ready = false;
	}
}
