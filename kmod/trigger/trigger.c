// SPDX-License-Identifier: GPL-2.0
/*
 * Freezes a history at some moment, and dumps the tasks. The first needs no task to
 * run, and the second none in user space.
 */

#include <linux/file.h>
#include <linux/kthread.h>
#include <linux/slab.h>

#include "base/guard.h"
#include "sink/history.h"
#include "source/smp_call.h"
#include "trigger/condition.h"
#include "trigger/snapshot.h"
#include "trigger/trigger.h"

enum {
	STK_TRIGGER_NEW,
	STK_TRIGGER_ARMED,
	STK_TRIGGER_PULLED, /* the puller is filling in the firing */
	STK_TRIGGER_FROZEN,
	STK_TRIGGER_DUMPING,
	STK_TRIGGER_FIRED,
};

/*
 * Two threads race for the dump. A real-time one gets past busy tasks, but is woken
 * where it last ran, maybe behind the very culprit in a kernel that is not
 * preempted. The scheduler finds a usual one an idle CPU.
 */
enum {
	STK_DUMPER_URGENT,
	STK_DUMPER_USUAL,
	STK_DUMPERS
};

struct stk_trigger {
	struct stk_capture *capture;
	atomic_t state;
	u64 cooldown;
	u64 not_before;
	u64 thawed_at;
	struct stk_condition *condition; /* or NULL */
	struct file *file; /* the capture's, once another capture holds that */

	struct irq_work kick;
	struct task_struct *dumpers[STK_DUMPERS];

	/* Once FIRED, under the sink's read_lock. */
	struct stk_firing firing;
	struct stk_snapshot snapshot;
	u64 read_pos;
};

static const struct nla_policy stk_trigger_policy[STK_TRIGGER_A_MAX + 1] = {
	[STK_TRIGGER_A_COOLDOWN] = { .type = NLA_U64 },
	[STK_TRIGGER_A_CONDITION] = { .type = NLA_BINARY },
	[STK_TRIGGER_A_EVERY] = { .type = NLA_U64 },
	[STK_TRIGGER_A_CENSUS] = { .type = NLA_FLAG },
};

/* A state is entered with release order, after all that goes with it. */
static bool stk_trigger_is(const struct stk_trigger *trigger, int state)
{
	return atomic_read_acquire(&trigger->state) == state;
}

static bool stk_trigger_claim(struct stk_trigger *trigger, int from, int to)
{
	return atomic_cmpxchg(&trigger->state, from, to) == from;
}

bool stk_trigger_fired(const struct stk_trigger *trigger)
{
	return stk_trigger_is(trigger, STK_TRIGGER_FIRED);
}

bool stk_trigger_armed(const struct stk_trigger *trigger)
{
	return stk_trigger_is(trigger, STK_TRIGGER_ARMED) &&
	       stk_capture_live(trigger->capture) &&
	       ktime_get_mono_fast_ns() >= trigger->not_before;
}

bool stk_trigger_pull(struct stk_trigger *trigger,
		      const struct stk_firing *seen)
{
	if (!stk_trigger_armed(trigger) ||
	    !stk_trigger_claim(trigger, STK_TRIGGER_ARMED, STK_TRIGGER_PULLED))
		return false;
	stk_history_freeze(&trigger->capture->sink);
	trigger->firing = seen ? *seen : (struct stk_firing){};
	trigger->firing.time = ktime_get_mono_fast_ns();
	atomic_set_release(&trigger->state, STK_TRIGGER_FROZEN);
	/* The puller may hold any lock. */
	irq_work_queue(&trigger->kick);
	return true;
}

/* With no wait queue, whose lock can sleep on a real-time kernel. */
static void stk_trigger_kick(struct irq_work *kick)
{
	struct stk_trigger *trigger = container_of(kick, struct stk_trigger,
						   kick);
	int i;

	for (i = 0; i < STK_DUMPERS; i++)
		wake_up_process(trigger->dumpers[i]);
}

static void stk_trigger_greet(void *unused)
{
}

/*
 * Waits for the handlers that began before the freeze. stk_guard_wait() would also
 * wait for a CPU that is stuck in the kernel, which may be just what fired.
 *
 * Handlers run with interrupts off, so a CPU that takes one has left them. One that
 * takes none is in the way only while it is in a handler. That flag is set before the
 * test for a frozen history, and covers the record of the puller too.
 */
static void stk_trigger_settle(void)
{
	int cpu;

	for_each_online_cpu(cpu) {
		while (stk_smp_call_timeout(cpu, stk_trigger_greet, NULL) ==
		       -ETIMEDOUT) {
			bool in_handler;

			/* The freeze before the flag, and the flag before the rings. */
			smp_mb();
			in_handler = READ_ONCE(per_cpu(stk_guard_held, cpu));
			/* Handlers have no barrier; this lets their last stores land. */
			schedule_timeout_uninterruptible(2);
			if (!in_handler)
				break;
		}
	}
}

static void stk_trigger_dump(struct stk_trigger *trigger)
{
	struct stk_sink *sink = &trigger->capture->sink;
	struct stk_firing *firing = &trigger->firing;
	u64 overwritten;

	if (!stk_trigger_claim(trigger, STK_TRIGGER_FROZEN,
			       STK_TRIGGER_DUMPING))
		return;
	firing->header.type = STK_REC_FIRING;
	firing->header.size = sizeof(*firing);
	firing->dump_start = ktime_get_ns();
	firing->real_time =
		ktime_to_ns(ktime_mono_to_real(ns_to_ktime(firing->time)));
	if (!stk_snapshot_take(&trigger->snapshot))
		firing->header.flags |= STK_FIRING_DUMP_CUT;
	firing->dump_end = ktime_get_ns();

	/* For the history's last writers, and for the record of the puller. */
	stk_trigger_settle();
	overwritten = stk_history_overwritten(sink);
	firing->since = max(trigger->thawed_at, overwritten);
	if (overwritten)
		firing->header.flags |= STK_FIRING_OVERWRITTEN;

	atomic_set_release(&trigger->state, STK_TRIGGER_FIRED);
	wake_up_interruptible(&sink->readers);
}

static int stk_trigger_dumper(void *data)
{
	struct stk_trigger *trigger = data;

	while (!kthread_should_stop()) {
		set_current_state(TASK_INTERRUPTIBLE);
		if (!stk_trigger_is(trigger, STK_TRIGGER_FROZEN) &&
		    !kthread_should_stop())
			schedule();
		__set_current_state(TASK_RUNNING);
		stk_trigger_dump(trigger);
	}
	return 0;
}

static int stk_trigger_hire(struct stk_trigger *trigger)
{
	int i;

	for (i = 0; i < STK_DUMPERS; i++) {
		struct task_struct *task = kthread_create(stk_trigger_dumper,
							  trigger,
							  "stk_dump/%d", i);

		if (IS_ERR(task))
			return PTR_ERR(task);
		if (i == STK_DUMPER_URGENT)
			sched_set_fifo(task);
		else
			set_user_nice(task, MIN_NICE);
		trigger->dumpers[i] = task;
		wake_up_process(task);
	}
	return 0;
}

int stk_trigger_create(struct stk_capture *capture, const struct nlattr *attr,
		       struct netlink_ext_ack *extack)
{
	struct nlattr *attrs[STK_TRIGGER_A_MAX + 1];
	struct stk_trigger *trigger;
	int err;

	err = nla_parse_nested(attrs, STK_TRIGGER_A_MAX, attr,
			       stk_trigger_policy, extack);
	if (err)
		return err;
	trigger = kzalloc(sizeof(*trigger), GFP_KERNEL);
	if (!trigger)
		return -ENOMEM;
	trigger->capture = capture;
	stk_init_hard_irq_work(&trigger->kick, stk_trigger_kick);
	trigger->cooldown = min_t(
		u64, stk_attr_u64(attrs[STK_TRIGGER_A_COOLDOWN], 0), S64_MAX);
	capture->trigger = trigger;

	err = stk_condition_create(&trigger->condition, trigger, attrs, extack);
	if (err)
		return err;
	err = stk_snapshot_init(&trigger->snapshot, extack);
	if (err)
		return err;
	return stk_trigger_hire(trigger);
}

/* Only a ring pulls, and a ring has no trigger: so no captures hold each other. */
int stk_trigger_share(struct stk_capture *capture, struct file *file,
		      const struct nlattr *fd, struct netlink_ext_ack *extack)
{
	struct stk_capture *owner = file ? file->private_data : NULL;

	if (!owner || !owner->trigger || capture->sink.kind != STK_SINK_RING) {
		if (file)
			fput(file);
		return stk_refuse_attr(
			extack, -EINVAL, fd,
			"only a ring pulls, and only a capture with a trigger");
	}
	WRITE_ONCE(owner->trigger->file, file);
	capture->pulls = owner->trigger;
	return 0;
}

void stk_trigger_detach(struct stk_capture *capture)
{
	struct stk_trigger *trigger = capture->trigger;

	if (capture->pulls)
		fput(READ_ONCE(capture->pulls->file));
	if (!trigger)
		return;
	stk_condition_destroy(trigger->condition);
	stk_snapshot_destroy(&trigger->snapshot);
	kfree(trigger);
}

void stk_trigger_start(struct stk_trigger *trigger)
{
	if (!trigger)
		return;
	trigger->thawed_at = ktime_get_ns();
	atomic_set_release(&trigger->state, STK_TRIGGER_ARMED);
	stk_condition_start(trigger->condition);
}

void stk_trigger_stop(struct stk_trigger *trigger)
{
	int i;

	if (!trigger)
		return;
	stk_condition_stop(trigger->condition);
	irq_work_sync(&trigger->kick);
	for (i = 0; i < STK_DUMPERS && trigger->dumpers[i]; i++)
		kthread_stop(trigger->dumpers[i]);
	/* They may have left a firing from just before the end. */
	stk_trigger_dump(trigger);
}

ssize_t stk_trigger_read(struct stk_trigger *trigger, char __user *buf,
			 size_t size)
{
	struct stk_sink *sink = &trigger->capture->sink;
	struct stk_readout out = { .to = buf, .room = size };

	if (mutex_lock_killable(&sink->read_lock))
		return -EINTR;
	if (stk_trigger_fired(trigger)) {
		out.skip = trigger->read_pos;
		stk_readout_add(&out, &trigger->firing,
				sizeof(trigger->firing));
		stk_history_read(sink, &out);
		stk_snapshot_read(&trigger->snapshot, &out);
		if (!out.faulted)
			trigger->read_pos += size - out.room;
	}
	mutex_unlock(&sink->read_lock);
	return out.faulted ? -EFAULT : (ssize_t)(size - out.room);
}

int stk_trigger_rearm(struct stk_trigger *trigger,
		      struct netlink_ext_ack *extack)
{
	struct stk_sink *sink;

	if (!trigger || !stk_trigger_fired(trigger))
		return stk_refuse(extack, trigger ? -EAGAIN : -EINVAL,
				  "the capture has no trigger that fired");
	sink = &trigger->capture->sink;
	if (mutex_lock_killable(&sink->read_lock))
		return -EINTR;
	stk_snapshot_clear(&trigger->snapshot);
	trigger->read_pos = 0;
	trigger->not_before = trigger->firing.time + trigger->cooldown;
	stk_history_thaw(sink);
	trigger->thawed_at = ktime_get_ns();
	atomic_set_release(&trigger->state, STK_TRIGGER_ARMED);
	mutex_unlock(&sink->read_lock);
	return 0;
}
