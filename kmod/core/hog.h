/* SPDX-License-Identifier: GPL-2.0 */
/* Puts off what would wait for a CPU that a real-time thread hogs. All of these may sleep. */
#ifndef STK_CORE_HOG_H
#define STK_CORE_HOG_H

#include <linux/list.h>

struct stk_deferred {
	struct list_head node;
	void (*run)(struct stk_deferred *deferred);
};

/* Whether a real-time thread other than the caller runs, and never sleeps. */
bool stk_hog_exists(void);

/* Has a worker call @run once there is none, in order. The module stays until then. */
void stk_hog_defer(struct stk_deferred *deferred,
		   void (*run)(struct stk_deferred *deferred));

/* Calls @run after all that has been put off so far: at once, if that is nothing. */
void stk_hog_follow(struct stk_deferred *deferred,
		    void (*run)(struct stk_deferred *deferred));

/* For a step that has failed: none that follows it will ever run. */
void stk_hog_give_up(void);

void stk_hog_exit(void);

#endif /* STK_CORE_HOG_H */
