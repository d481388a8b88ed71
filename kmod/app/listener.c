// SPDX-License-Identifier: GPL-2.0
/*
 * Links captures to applications' events.
 *
 * Only the tool can compile a filter, and only once it knows the fields. So an event is
 * first *offered*, and its program is held for the answer. An offer counts as wanting
 * the event: if the answer is late, the program runs on, and its writes are counted.
 */

#include <linux/rculist.h>
#include <linux/sched/signal.h>
#include <linux/sched/task_stack.h>
#include <stk/events.h>

#include "app/format.h"
#include "app/listener.h"
#include "app/process.h"
#include "capture/capture.h"

struct stk_listener {
	struct stk_capture *capture;
	struct list_head node; /* empty once it has stopped */
	struct list_head offers; /* of struct stk_subscription, like the next */
	struct list_head taken;
	bool started;
	bool late; /* holds up no program again until it has caught up */
	unsigned int prefix_count;
	char *prefixes[STK_MAX_IDS];
};

struct stk_subscription {
	struct stk_listener *listener;
	struct stk_app_event *event;
	struct stk_source *source; /* NULL in an offer */
	atomic_long_t missed;
	struct list_head of_event;
	struct list_head of_listener;
	struct rcu_head rcu;
};

static LIST_HEAD(stk_listeners);
static DECLARE_WAIT_QUEUE_HEAD(stk_app_answered);

static bool stk_app_has_prefix(const struct stk_app_event *event,
			       const char *prefix)
{
	return !strncmp(event->title, prefix, strlen(prefix));
}

static void stk_listener_offer(struct stk_listener *listener,
			       struct stk_app_event *event)
{
	struct stk_subscription *sub;

	list_for_each_entry(sub, &event->subscriptions, of_event) {
		if (sub->listener == listener)
			return;
	}
	/* It is tiny, and without it the capture would miss events unawares. */
	sub = kzalloc(sizeof(*sub), GFP_KERNEL | __GFP_NOFAIL);
	sub->listener = listener;
	sub->event = event;
	event->references++;
	list_add_tail(&sub->of_listener, &listener->offers);
	list_add_tail_rcu(&sub->of_event, &event->subscriptions);
	if (listener->started)
		stk_app_bits_change(event, true);
	wake_up_interruptible(&listener->capture->sink.readers);
}

void stk_app_offer(struct stk_app_event *event)
{
	struct stk_listener *listener;
	unsigned int i;

	lockdep_assert_held(&stk_app_lock);
	list_for_each_entry(listener, &stk_listeners, node) {
		for (i = 0; i < listener->prefix_count; i++) {
			if (stk_app_has_prefix(event, listener->prefixes[i]))
				stk_listener_offer(listener, event);
		}
	}
}

static bool stk_app_is_awaited(struct stk_app_event *event, bool give_up)
{
	struct stk_subscription *sub;
	bool awaited = false;

	mutex_lock(&stk_app_lock);
	list_for_each_entry(sub, &event->subscriptions, of_event) {
		struct stk_listener *listener = sub->listener;

		if (sub->source || !listener->started || listener->late ||
		    !stk_filter_process(&listener->capture->filter, current))
			continue;
		listener->late = give_up;
		awaited = !give_up;
	}
	mutex_unlock(&stk_app_lock);
	return awaited;
}

int stk_app_await_answers(struct stk_app_event *event)
{
	long left = msecs_to_jiffies(STK_APP_ANSWER_MS);
	DEFINE_WAIT_FUNC(wait, woken_wake_function);

	add_wait_queue(&stk_app_answered, &wait);
	while (!fatal_signal_pending(current) &&
	       stk_app_is_awaited(event, !left))
		left = wait_woken(&wait, TASK_KILLABLE, left);
	remove_wait_queue(&stk_app_answered, &wait);
	return fatal_signal_pending(current) ? -EINTR : 0;
}

void stk_app_deliver(struct stk_app_event *event, const void *record,
		     unsigned int size)
{
	const struct stk_origin origin = { .kind = STK_AT_USER,
					   .regs = task_pt_regs(current),
					   .raw = record,
					   .raw_size = size };
	struct stk_subscription *sub;
	struct stk_guard guard;

	BUILD_BUG_ON(sizeof(struct stk_app_common) + STK_MAX_PAYLOAD >
		     STK_MAX_RAW);
	rcu_read_lock();
	if (!stk_guard_enter(&guard))
		goto out;
	list_for_each_entry_rcu(sub, &event->subscriptions, of_event) {
		/* Pairs with stk_listener_answer(). */
		struct stk_source *source = smp_load_acquire(&sub->source);
		struct stk_capture *capture = sub->listener->capture;

		if (source)
			stk_collect_hit(source, &guard, &origin);
		else if (stk_capture_admit(capture) &&
			 stk_filter_pass(&capture->filter, current,
					 raw_smp_processor_id(), false))
			atomic_long_inc(&sub->missed);
	}
	stk_guard_exit(&guard);
out:
	rcu_read_unlock();
}

static void stk_subscription_count(struct stk_subscription *sub)
{
	stk_capture_lose(sub->listener->capture, STK_LOSS_UNANSWERED,
			 atomic_long_xchg(&sub->missed, 0));
}

static void stk_subscription_unlink(struct stk_subscription *sub)
{
	list_del_rcu(&sub->of_event);
	if (sub->listener->started)
		stk_app_bits_change(sub->event, false);
	stk_app_event_put(sub->event);
}

int stk_listener_create(struct stk_capture *capture,
			struct netlink_ext_ack *extack)
{
	struct stk_listener *listener;

	if (capture->span || capture->state != STK_CAPTURE_NEW)
		return stk_refuse(
			extack, -EINVAL,
			"this needs a capture without a span that has not started");
	if (capture->listener)
		return 0;
	listener = kzalloc(sizeof(*listener), GFP_KERNEL);
	if (!listener)
		return -ENOMEM;
	listener->capture = capture;
	INIT_LIST_HEAD(&listener->offers);
	INIT_LIST_HEAD(&listener->taken);
	mutex_lock(&stk_app_lock);
	list_add_tail(&listener->node, &stk_listeners);
	mutex_unlock(&stk_app_lock);
	/* Pairs with stk_listener_has_offer(). */
	smp_store_release(&capture->listener, listener);
	return 0;
}

bool stk_listener_has_offer(const struct stk_capture *capture)
{
	/* Pairs with stk_listener_create(). */
	struct stk_listener *listener = smp_load_acquire(&capture->listener);

	return listener && !list_empty(&listener->offers);
}

static int stk_listener_add_prefix(struct stk_listener *listener,
				   const char *prefix,
				   struct netlink_ext_ack *extack)
{
	struct stk_app_event *event;
	char *copy;

	if (listener->prefix_count == ARRAY_SIZE(listener->prefixes))
		return stk_refuse(extack, -E2BIG,
				  "too many names; use a wildcard");
	copy = kstrndup(prefix, STK_MAX_DESCRIPTION, GFP_KERNEL);
	if (!copy)
		return -ENOMEM;

	mutex_lock(&stk_app_lock);
	listener->prefixes[listener->prefix_count++] = copy;
	stk_app_processes_sweep();
	list_for_each_entry(event, &stk_app_events, node) {
		if (stk_app_has_prefix(event, copy))
			stk_listener_offer(listener, event);
	}
	mutex_unlock(&stk_app_lock);
	return 0;
}

/* Only the capture's own commands remove it, so it outlasts the lock. */
static struct stk_subscription *stk_listener_first(struct stk_listener *listener)
{
	struct stk_subscription *sub = NULL;

	mutex_lock(&stk_app_lock);
	if (listener)
		sub = list_first_entry_or_null(&listener->offers,
					       struct stk_subscription,
					       of_listener);
	mutex_unlock(&stk_app_lock);
	return sub;
}

int stk_listener_next(struct stk_capture *capture, struct nlattr **attrs,
		      struct sk_buff *reply, struct netlink_ext_ack *extack)
{
	struct stk_subscription *sub;
	char *format;
	int err = 0;

	if (attrs[STK_A_PREFIX]) {
		err = stk_listener_create(capture, extack);
		if (!err)
			err = stk_listener_add_prefix(
				capture->listener,
				nla_data(attrs[STK_A_PREFIX]), extack);
	}
	sub = stk_listener_first(capture->listener);
	if (err || !sub)
		return err;

	format = kvmalloc(STK_APP_FORMAT_MAX, GFP_KERNEL);
	if (!format)
		return -ENOMEM;
	stk_app_format(format, sub->event);
	if (nla_put_u32(reply, STK_A_APP_EVENT, sub->event->id) ||
	    nla_put_string(reply, STK_A_APP_NAME, sub->event->title) ||
	    nla_put_string(reply, STK_A_APP_FORMAT, format))
		err = -EMSGSIZE;
	kvfree(format);
	return err;
}

int stk_listener_answer(struct stk_capture *capture, struct nlattr **attrs,
			struct netlink_ext_ack *extack)
{
	struct stk_listener *listener = capture->listener;
	struct stk_subscription *sub = stk_listener_first(listener);
	struct stk_source *source = NULL;

	if (!sub || !attrs[STK_A_APP_EVENT] ||
	    nla_get_u32(attrs[STK_A_APP_EVENT]) != sub->event->id)
		return stk_refuse(extack, -ENOENT,
				  "that event is not the one on offer");
	if (!attrs[STK_A_DECLINE])
		source = stk_source_get(capture, attrs, extack);
	if (IS_ERR(source))
		return PTR_ERR(source);

	mutex_lock(&stk_app_lock);
	list_del(&sub->of_listener);
	if (source) {
		/* Pairs with stk_app_deliver(). */
		smp_store_release(&sub->source, source);
		list_add_tail(&sub->of_listener, &listener->taken);
		stk_subscription_count(sub);
	} else {
		stk_subscription_unlink(sub);
		kfree_rcu(sub, rcu);
		if (listener->started)
			stk_app_bits_update();
	}
	if (list_empty(&listener->offers))
		listener->late = false;
	mutex_unlock(&stk_app_lock);
	wake_up_all(&stk_app_answered);
	return 0;
}

bool stk_listener_any(const struct stk_listener *listener)
{
	return listener && listener->prefix_count;
}

void stk_listener_start(struct stk_listener *listener)
{
	struct stk_subscription *sub;
	bool changed;

	if (!listener)
		return;
	mutex_lock(&stk_app_lock);
	listener->started = true;
	list_for_each_entry(sub, &listener->offers, of_listener)
		stk_app_bits_change(sub->event, true);
	list_for_each_entry(sub, &listener->taken, of_listener)
		stk_app_bits_change(sub->event, true);
	changed = stk_app_bits_update();
	mutex_unlock(&stk_app_lock);
	if (changed)
		stk_app_bits_wait();
}

void stk_listener_stop(struct stk_listener *listener)
{
	struct stk_subscription *sub, *next;
	bool changed;

	if (!listener)
		return;
	mutex_lock(&stk_app_lock);
	list_del_init(&listener->node);
	list_splice_init(&listener->offers, &listener->taken);
	list_for_each_entry(sub, &listener->taken, of_listener)
		stk_subscription_unlink(sub);
	changed = listener->started && stk_app_bits_update();
	mutex_unlock(&stk_app_lock);
	wake_up_all(&stk_app_answered);

	/* A writer may also be at an offer that has been declined. */
	if (listener->prefix_count)
		stk_guard_wait();
	list_for_each_entry_safe(sub, next, &listener->taken, of_listener) {
		stk_subscription_count(sub);
		kfree(sub);
	}
	INIT_LIST_HEAD(&listener->taken);
	if (changed)
		stk_app_bits_wait();
}

void stk_listener_destroy(struct stk_listener *listener)
{
	while (listener && listener->prefix_count)
		kfree(listener->prefixes[--listener->prefix_count]);
	kfree(listener);
}

void stk_listeners_each(void (*visit)(struct stk_capture *capture, void *data),
			void *data)
{
	struct stk_listener *listener;

	mutex_lock(&stk_app_lock);
	list_for_each_entry(listener, &stk_listeners, node)
		visit(listener->capture, data);
	mutex_unlock(&stk_app_lock);
}
