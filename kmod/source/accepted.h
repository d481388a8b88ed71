/* SPDX-License-Identifier: GPL-2.0 */
/* The hooks that a capture has accepted, for the files that implement source/hook.h. */
#ifndef STK_SOURCE_ACCEPTED_H
#define STK_SOURCE_ACCEPTED_H

#include <linux/hashtable.h>

#include "source/hook.h"
#include "symbol/symbol.h"

/* Each takes milliseconds to arm, and they share a hash table of 64 chains. */
#define STK_MAX_KPROBES 8192

struct stk_accepted {
	struct hlist_node node;
	unsigned long address; /* with the offset */
	unsigned long site; /* with STK_METHOD_FTRACE */
	struct stk_source *source;
	bool armed;
	u8 kind;
};

/* A module that the capture's owner has yet to look at. */
struct stk_offer {
	struct list_head node;
	struct module *mod;
	bool has_init; /* its init text is still there */
	bool is_held; /* and has not run */
	bool is_taken;
	u32 ticket;
	unsigned long deadline;
};

struct stk_hooks {
	struct list_head node;
	struct stk_capture *capture;
	/* For what a module's coming and going changes, and the list of sources. */
	struct mutex lock;
	DECLARE_HASHTABLE(accepted, 10);
	unsigned int site_count;
	unsigned int kprobe_count;
	bool has_hooked; /* a function, at any time */
	bool armed; /* so a hook that comes later is armed at once */
	unsigned int armings;
	struct list_head patterns;
	struct list_head offers; /* oldest first */
	bool is_late; /* holds up no module again until it has caught up */
	unsigned int skipped; /* of the patterns' matches */
	struct list_head kprobes;
	bool has_tried_kprobes; /* for a hook */
	bool watches_kprobes; /* their switch */
	bool is_stuck; /* a kprobe could not be taken out of a module */
	struct delayed_work irq_check; /* with STK_ARCH_TRAP_ENABLES_IRQS */
	struct stk_name name; /* of the hook that is being added */
	/* These are under the capture's lock alone. */
	struct list_head ended_kprobes; /* on their way out */
	unsigned int uprobe_count;
	struct list_head uprobes;
};

/* Taken before the lock of any of them. */
extern struct mutex stk_hooks_list_lock;
extern struct list_head stk_hooks_list;

bool stk_hook_valid(const struct stk_capture *capture,
		    const struct stk_hook *request);
/* The work of @irq_check. */
void stk_hooks_check_irqs(struct work_struct *work);

/* The rest needs @hooks->lock. @share is about how many hooks the capture will have. */
int stk_hook_add(struct stk_source *source, struct stk_hook *request,
		 unsigned int share, struct netlink_ext_ack *extack);
/*
 * An array of the sites of @source that have yet to be armed, with the roots first, to be
 * freed with kvfree(). They count as armed from now on.
 */
unsigned long *stk_hooks_take_sites(struct stk_hooks *hooks,
				    struct stk_source *source,
				    unsigned int *count);
/* Arms what has been added since the start. What can't be armed counts as skipped. */
void stk_hooks_arm_late(struct stk_hooks *hooks);
/* Applies the patterns that make no offer, and arms. */
void stk_hooks_apply_patterns(struct stk_hooks *hooks, struct module *mod,
			      bool with_init);

void stk_offer_make(struct stk_hooks *hooks, struct module *mod);
/* An error pointer if it has ended. */
struct stk_offer *stk_offer_find(struct stk_hooks *hooks,
				 const struct nlattr *ticket,
				 struct netlink_ext_ack *extack);
/* As for stk_hooks_retire(). With NULL, every offer ends. */
void stk_offers_retire(struct stk_hooks *hooks, struct module *mod, bool going);
/* This one needs no lock. */
void stk_offers_await(struct module *mod);

#endif /* STK_SOURCE_ACCEPTED_H */
