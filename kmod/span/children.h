/* SPDX-License-Identifier: GPL-2.0 */
/* The children of trees that have no ftrace to hook every function with. */
#ifndef STK_SPAN_CHILDREN_H
#define STK_SPAN_CHILDREN_H

#include <linux/hashtable.h>

#include "source/kprobe.h"
#include "span/tree.h"

#define STK_FUNCTION_HASH_BITS 9
#define STK_WISHES 64

/* A function that is hooked, or that has been found and can't be. */
struct stk_callee {
	struct hlist_node node;
	unsigned long address;
	unsigned long cold; /* the part that the compiler has moved away; or 0 */
	u32 size;
	u32 cold_size;
	u8 lacks; /* why its children are not all hooked: an enum stk_loss, or 0 */
	bool is_settled; /* armed, or skipped */
	/* Handlers don't read the rest. */
	u8 will_lack; /* once what has been added is armed */
	bool is_own; /* to measure on, so it is not reported and has no limit on probes */
	bool is_rare; /* it reports errors, and calls much */
	bool is_wanted; /* a tree has lacked it, or its children */
	u16 depth; /* the least that is known */
	u16 probes;
	struct list_head queued;
};

/* What a tree has lacked: the function at @address, or its children. */
struct stk_wish {
	unsigned long address; /* 0 in a free entry */
	u16 depth;
};

struct stk_children {
	struct stk_tree_span *span;
	DECLARE_HASHTABLE(functions, STK_FUNCTION_HASH_BITS);
	struct stk_callee
		own; /* all of stk's text, which stands for a made-up root and its calls */
	struct stk_wish wishes[STK_WISHES];
	struct delayed_work work;
	unsigned long settles_at; /* these two are the worker's */
	bool is_settling;
	bool is_full; /* no more probes can be added */
	/* The rest is under the lock of hooks. */
	unsigned int function_count;
	unsigned int probe_count;
	bool watches_after; /* the latest struct stk_pointer_site has @is_after */
	struct list_head queue; /* of functions to read, least deep first */
	struct list_head borrowed; /* see stk_kprobe_borrow() */
	struct list_head skipped; /* those that the owner has yet to be told of */
};

/* These may sleep. */
int stk_children_create(struct stk_tree_span *span);
void stk_children_destroy(struct stk_children *children);
/* From the first until the second, a worker hooks what trees have lacked. */
void stk_children_start(struct stk_children *children);
void stk_children_stop(struct stk_children *children);
/* STK_CMD_SKIPPED. */
void stk_children_tell_skipped(struct stk_children *children,
			       struct sk_buff *reply);

/* These need the lock of hooks. The first finds and arms the children of new roots. */
int stk_children_update(struct stk_children *children,
			struct netlink_ext_ack *extack);
void stk_children_drop(struct stk_children *children, unsigned long start,
		       unsigned long size);

/* Reads the code of @function, hooks what it calls, and sets its @will_lack. */
void stk_callees_hook(struct stk_children *children,
		      struct stk_callee *function);

/* These are for that. NULL or false means that there is no room for a probe. */
struct stk_callee *stk_children_hook(struct stk_children *children,
				     unsigned long address);
bool stk_children_take_probe(struct stk_children *children);
void stk_children_queue(struct stk_children *children,
			struct stk_callee *function, unsigned int depth);
void stk_children_skip(struct stk_children *children, unsigned long address,
		       enum stk_hook_refusal refusal);

/* Inside the guard, or under the lock of hooks. */
struct stk_callee *stk_children_find(struct stk_children *children,
				     unsigned long address);

/* The rest runs inside the guard. Whether @caller is a return address in the top call. */
bool stk_children_is_direct(struct stk_children *children,
			    const struct stk_slot *slot, unsigned long caller);
/* Each marks the slot's top call if it will lack children: as it enters, and at a pointer. */
void stk_children_check(struct stk_children *children, struct stk_slot *slot);
void stk_children_follow(struct stk_children *children, struct stk_slot *slot,
			 const struct stk_pointer_site *site,
			 struct pt_regs *regs);

#endif /* STK_SPAN_CHILDREN_H */
