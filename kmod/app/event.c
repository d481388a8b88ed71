// SPDX-License-Identifier: GPL-2.0
/* The events that applications have registered, and how long they live. */

#include <linux/cred.h>
#include <linux/ctype.h>
#include <linux/slab.h>
#include <stk/events.h>

#include "app/event.h"
#include "app/listener.h"

DEFINE_MUTEX(stk_app_lock);
LIST_HEAD(stk_app_events);

static void stk_app_event_free(struct stk_app_event *event)
{
	list_del(&event->node);
	if (!IS_ERR(event->layout))
		kfree(event->layout);
	kfree(event->title);
	kfree(event->name);
	kfree(event);
}

static bool stk_app_may_keep(u16 flags)
{
	return !(flags & USER_EVENT_REG_PERSIST) || perfmon_capable();
}

static bool stk_app_is_multi(const struct stk_app_event *event)
{
	return event->flags & USER_EVENT_REG_MULTI_FORMAT;
}

/* NULL if there is none yet. A name that is taken goes before bad fields. */
static struct stk_app_event *stk_app_event_find(const struct stk_app_event *new)
{
	struct stk_app_event *event;

	list_for_each_entry(event, &stk_app_events, node) {
		if (stk_app_is_multi(event) != stk_app_is_multi(new) ||
		    strcmp(event->name, new->name))
			continue;
		if (!IS_ERR(new->layout) &&
		    stk_app_layout_same(event->layout, new->layout))
			return event;
		if (!stk_app_is_multi(new))
			return ERR_PTR(-EADDRINUSE);
	}
	return IS_ERR(new->layout) ? ERR_CAST(new->layout) : NULL;
}

static bool stk_app_has_room(kuid_t maker)
{
	const struct stk_app_event *event;
	unsigned int all = 0, own = 0;

	list_for_each_entry(event, &stk_app_events, node) {
		all++;
		own += uid_eq(event->maker, maker);
	}
	return all < STK_MAX_APP_EVENTS &&
	       (own < STK_MAX_USER_EVENTS || capable(CAP_SYS_ADMIN));
}

static int stk_app_event_add(struct stk_app_event *event)
{
	static u32 last_id;
	char *at;

	event->maker = current_euid();
	if (!stk_app_has_room(event->maker))
		return -EMFILE;
	event->id = ++last_id ?: ++last_id;
	if (stk_app_is_multi(event))
		event->title = kasprintf(GFP_KERNEL_ACCOUNT, "%s.%x",
					 event->name, event->id);
	else
		event->title = kstrdup(event->name, GFP_KERNEL_ACCOUNT);
	if (!event->title)
		return -ENOMEM;
	for (at = event->title; *at; at++) {
		if (!isascii(*at) || !isgraph(*at))
			*at = '_';
	}
	list_add_tail(&event->node, &stk_app_events);
	stk_app_offer(event);
	return 0;
}

/* "NAME", or "NAME FIELDS". A colon would start flags, of which there are none. */
static struct stk_app_event *stk_app_event_build(struct stk_app_event *new)
{
	struct stk_app_event *event;
	char *fields = new->name;
	int err;

	if (!*strsep(&fields, " ") || strchr(new->name, ':'))
		return ERR_PTR(-EINVAL);
	if (!stk_app_may_keep(new->flags))
		return ERR_PTR(-EPERM);
	new->layout = stk_app_layout_parse(fields);
	event = stk_app_event_find(new);
	if (event)
		return event;
	err = stk_app_event_add(new);
	return err ? ERR_PTR(err) : new;
}

struct stk_app_event *stk_app_event_get(const char *description, u16 flags)
{
	struct stk_app_event *new = kzalloc(sizeof(*new), GFP_KERNEL_ACCOUNT);
	struct stk_app_event *event;

	lockdep_assert_held(&stk_app_lock);
	if (!new)
		return ERR_PTR(-ENOMEM);
	INIT_LIST_HEAD(&new->node);
	INIT_LIST_HEAD(&new->subscriptions);
	new->flags = flags;
	new->name = kstrdup(description, GFP_KERNEL_ACCOUNT);
	event = new->name ? stk_app_event_build(new) : ERR_PTR(-ENOMEM);
	if (event != new)
		stk_app_event_free(new);
	if (!IS_ERR(event))
		event->references++;
	return event;
}

void stk_app_event_put(struct stk_app_event *event)
{
	lockdep_assert_held(&stk_app_lock);
	if (!--event->references && !(event->flags & USER_EVENT_REG_PERSIST))
		stk_app_event_free(event);
}

int stk_app_event_delete(const char *name)
{
	struct stk_app_event *event, *next;
	int err = -ENOENT;

	list_for_each_entry_safe(event, next, &stk_app_events, node) {
		if (strcmp(event->name, name))
			continue;
		if (event->references)
			return -EBUSY;
		if (!stk_app_may_keep(event->flags))
			return -EPERM;
		stk_app_event_free(event);
		err = 0;
	}
	return err;
}

void stk_app_events_clear(void)
{
	struct stk_app_event *event, *next;

	list_for_each_entry_safe(event, next, &stk_app_events, node)
		stk_app_event_free(event);
}
