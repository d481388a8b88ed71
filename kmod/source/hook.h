/* SPDX-License-Identifier: GPL-2.0 */
/* A capture's hooks: which are accepted, and by which method. */
#ifndef STK_SOURCE_HOOK_H
#define STK_SOURCE_HOOK_H

#include "capture/capture.h"

/* Such a hook only shapes what an entry hook has begun, and has no event of its own. */
static inline bool stk_hook_is_inner(unsigned int kind)
{
	return kind == STK_HOOK_CHILD || kind == STK_HOOK_EXCLUDE ||
	       kind == STK_HOOK_IRQ_EDGE || kind == STK_HOOK_STEP;
}

/* The rest may sleep, and needs @capture->lock or the last reference. */
int stk_hooks_create(struct stk_capture *capture);
void stk_hooks_destroy(struct stk_hooks *hooks);

/* Fills in the method or the refusal of each. @ticket is that of an offer, or NULL. */
int stk_hooks_add(struct stk_source *source, const struct nlattr *ticket,
		  struct stk_hook *requests, unsigned int count,
		  struct netlink_ext_ack *extack);
int stk_hooks_add_user(struct stk_source *source, struct file *file,
		       struct stk_hook *requests, unsigned int count,
		       struct netlink_ext_ack *extack);

/* @like gives the kind and the flags. With NULL, the module is offered. */
int stk_hooks_add_pattern(struct stk_source *source, const char *function,
			  const char *module, const struct stk_hook *like,
			  struct netlink_ext_ack *extack);
/* STK_CMD_OFFER and STK_CMD_OFFER_ANSWER. */
int stk_offer_describe(struct stk_hooks *hooks, unsigned int index,
		       struct sk_buff *reply);
int stk_offer_answer(struct stk_hooks *hooks, const struct nlattr *ticket,
		     unsigned int skipped, struct netlink_ext_ack *extack);
/* Any context. */
bool stk_offer_any(const struct stk_hooks *hooks);

/* The functions that patterns have matched, and that could not be hooked. */
unsigned int stk_hooks_skipped(const struct stk_hooks *hooks);

bool stk_hooks_any(const struct stk_hooks *hooks);
/* What the hooks add to the flags of struct stk_rejects. */
u16 stk_hooks_coverage(const struct stk_hooks *hooks);

/* If arming fails, disarming undoes the part that was done. */
int stk_hooks_arm(struct stk_capture *capture, struct netlink_ext_ack *extack);
void stk_hooks_disarm(struct stk_capture *capture);
/*
 * For a capture that is being armed, and relies on a kprobe that is none of its hooks. Both make
 * each later switch of kprobes a loss, and the second fails if they are off now. They need
 * CONFIG_KRETPROBES.
 */
int stk_hooks_watch_kprobes(struct stk_hooks *hooks);
int stk_hooks_need_kprobes(struct stk_hooks *hooks,
			   struct netlink_ext_ack *extack);

/*
 * These two are for the module notifier, and need no lock. The first applies every
 * capture's patterns to a module that is coming, and waits for the answers to its offers.
 * The second drops the hooks in its init text, and in the rest if it is @going.
 */
void stk_hooks_welcome(struct module *mod);
void stk_hooks_retire(struct module *mod, bool going);

/* Takes the hits that the kernel did not pass on; with @count, as the capture's losses. */
void stk_hooks_take_missed(struct stk_hooks *hooks, bool count);

#endif /* STK_SOURCE_HOOK_H */
