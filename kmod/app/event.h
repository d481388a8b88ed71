/* SPDX-License-Identifier: GPL-2.0 */
/* The events that applications have registered. */
#ifndef STK_APP_EVENT_H
#define STK_APP_EVENT_H

#include <linux/list.h>
#include <linux/mutex.h>
#include <linux/uidgid.h>

#include "app/layout.h"

/*
 * Guards all of app/, unless stated. It is never held while a program's memory is
 * touched, since the program can make that take for ever.
 */
extern struct mutex stk_app_lock;
extern struct list_head stk_app_events; /* oldest first */

struct stk_app_event {
	/* These never change. */
	u32 id; /* not 0 */
	u16 flags; /* USER_EVENT_REG_* */
	kuid_t maker;
	char *name; /* @layout points into this allocation too */
	char *title; /* the name for captures */
	struct stk_app_layout *layout;

	struct list_head node;
	unsigned int references; /* of files, enable bits and captures */
	struct list_head subscriptions; /* also read inside the guard */
	/* These two are also read without the lock. */
	unsigned int wanted; /* by so many started captures */
	unsigned long changed; /* see stk_app_bits_change(); 0 if never */
};

/* All of these may sleep, and need stk_app_lock. */

/* Finds or makes the event, with a reference. */
struct stk_app_event *stk_app_event_get(const char *description, u16 flags);
void stk_app_event_put(struct stk_app_event *event);
int stk_app_event_delete(const char *name);
/* At unload, when only the persistent ones are left. */
void stk_app_events_clear(void);

#endif /* STK_APP_EVENT_H */
