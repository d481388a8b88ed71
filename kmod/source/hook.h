/* SPDX-License-Identifier: GPL-2.0 */
/* A capture's hooks: which are accepted, and by which method. */
#ifndef STK_SOURCE_HOOK_H
#define STK_SOURCE_HOOK_H

#include "capture.h"

/* All of these may sleep, and need @capture->lock or the last reference. */
int stk_hooks_create(struct stk_capture *capture);
void stk_hooks_destroy(struct stk_hooks *hooks);

/* Fills in the method or the refusal of each. */
int stk_hooks_add(struct stk_source *source, struct stk_hook *requests,
		  unsigned int count, struct netlink_ext_ack *extack);
int stk_hooks_add_user(struct stk_source *source, struct file *file,
		       struct stk_hook *requests, unsigned int count,
		       struct netlink_ext_ack *extack);

int stk_hooks_add_pattern(struct stk_source *source, const char *function,
			  const char *module, struct netlink_ext_ack *extack);
/* The functions that patterns have matched, and that could not be hooked. */
unsigned int stk_hooks_skipped(const struct stk_hooks *hooks);

bool stk_hooks_any(const struct stk_hooks *hooks);

/* If arming fails, disarming undoes the part that was done. */
int stk_hooks_arm(struct stk_capture *capture, struct netlink_ext_ack *extack);
void stk_hooks_disarm(struct stk_capture *capture);

/* STK_CMD_NARROW. Returns the number of hooks that are left. */
int stk_hooks_narrow(struct stk_capture *capture,
		     struct netlink_ext_ack *extack);

/* Drops every capture's hooks in text that is about to be freed. Needs no lock. */
void stk_hooks_retire(unsigned long start, unsigned long size);

/* Applies every capture's patterns to a module that is coming. Needs no lock. */
void stk_hooks_welcome(struct module *mod);

/* The hits that the kernel did not pass on, since either was last called. */
void stk_hooks_count_missed(struct stk_capture *capture);
void stk_hooks_forget_missed(struct stk_capture *capture);

#endif /* STK_SOURCE_HOOK_H */
