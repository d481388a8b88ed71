/* SPDX-License-Identifier: GPL-2.0 */
/* The span that pairs calls with their returns, and nests them into trees. */
#ifndef STK_SPAN_TREE_H
#define STK_SPAN_TREE_H

#include <linux/kprobes.h>
#include <linux/workqueue.h>

#include "base/tracepoint.h"
#include "capture/capture.h"
#include "span/kinds.h"
#include "span/seen_sites.h"
#include "span/slot.h"

#define STK_MAX_LEFT_OUT 64

#define STK_COST_SHIFT 8

/* What a hook adds, in 1/2^STK_COST_SHIFT ns. */
struct stk_cost {
	u32 inside; /* to the duration of the call that it times */
	u32 timed; /* to that call's parent, @inside included */
	u32 tail; /* the same for a tail call, which shares its parent's return */
	u32 untimed; /* by a call that it only looks at */
};

/* What a timed call keeps until it returns. */
struct stk_frame {
	struct stk_tree_span *span; /* NULL if there is nothing to do then */
	enum stk_hook_kind kind;
	u32 cost; /* to its parent */
	union {
		struct {
			struct stk_slot *slot;
			struct stk_call *call;
			struct stk_call *parent;
		};
		struct stk_slot *interrupted[STK_IN_NMI];
	};
};

struct stk_tree_span {
	/* Every root's site lies in this range, which grows as modules come. */
	unsigned long roots_start;
	unsigned long roots_end;
	struct stk_slots slots;
	struct stk_kinds *kinds;
	struct stk_capture *capture;
	struct stk_kretprobe
		*shared_kretprobe; /* NULL: a kretprobe for each function */

	struct stk_cost cost;
	unsigned long trampoline; /* what a tail call sees as its caller */
	struct stk_seen_sites *seen; /* NULL unless the hooks may be narrowed */
	unsigned int generation; /* odd while children may be unhooked */
	bool open; /* roots are let in; the cost has been measured */

	u32 max_depth;
	u32 max_size;
	u64 slower_than;
	bool raw_times;
	bool failing;
	bool all_children;
	bool off_cpu;

	struct {
		struct task_struct *task;
		unsigned long dummy; /* the site of stk_dummy() */
		bool returning;
		bool failed;
		unsigned int count;
		u64 sites[STK_MAX_LEFT_OUT];
	} rehearsal;

	struct stk_tracepoint sched_switch;
	struct delayed_work reaper;
};

/* These may sleep. Creating sets @capture->trees, even if it then fails. */
int stk_tree_create(struct stk_capture *capture, const struct nlattr *attr,
		    struct netlink_ext_ack *extack);
void stk_tree_destroy(struct stk_tree_span *span);
int stk_tree_add_site(struct stk_tree_span *span, const struct stk_kind *kind);
void stk_tree_drop_site(struct stk_tree_span *span, unsigned long site);
/* After the hooks are armed, and before the capture goes live. */
int stk_tree_start(struct stk_tree_span *span, struct netlink_ext_ack *extack);
/* Once it is live: measures the cost of a hook, and then lets roots in. */
int stk_tree_open(struct stk_tree_span *span);
int stk_tree_calibrate(struct stk_tree_span *span);
/* Stops adding sites, if that has gone on long enough. @span->seen is then complete. */
int stk_tree_close_seen_sites(struct stk_tree_span *span,
			      struct netlink_ext_ack *extack);
/* After the handlers have left. Delivers the open trees. */
void stk_tree_stop(struct stk_tree_span *span);

static inline bool stk_tree_uses_ftrace(const struct stk_tree_span *span)
{
	return span->shared_kretprobe;
}

/* Takes NULL. */
static inline bool stk_tree_wants_all(const struct stk_tree_span *span)
{
	return span && span->all_children;
}

/* The hooked functions that turned out to be on the return path. */
static inline unsigned int stk_tree_left_out(const struct stk_tree_span *span,
					     const u64 **sites)
{
	*sites = span->rehearsal.sites;
	return span->rehearsal.count;
}

/* The rest runs in any context. @bucket is the current task's. */
void stk_tree_ftrace_hit(unsigned long site, unsigned long caller,
			 struct stk_tree_span *span, struct ftrace_regs *fregs,
			 struct stk_bucket *bucket);

/* With every function hooked, this is on every path of the kernel. */
static __always_inline void stk_tree_ftrace_call(unsigned long site,
						 unsigned long caller,
						 struct stk_tree_span *span,
						 struct ftrace_regs *fregs)
{
	struct stk_bucket *bucket = stk_slots_bucket(&span->slots, current);

	if (READ_ONCE(bucket->used) || (site >= READ_ONCE(span->roots_start) &&
					site < READ_ONCE(span->roots_end)))
		stk_tree_ftrace_hit(site, caller, span, fregs, bucket);
}

/* Returns whether @frame is in use, and so the return must be caught. */
bool stk_tree_kprobe_hit(struct stk_tree_span *span,
			 const struct stk_hook *hook, struct pt_regs *regs,
			 struct stk_frame *frame);
int stk_tree_return(struct kretprobe_instance *ri, struct pt_regs *regs);
void stk_tree_switch(struct stk_tree_span *span, struct task_struct *prev,
		     struct task_struct *next);

/* Inside the guard: delivers the tree if it is wanted, and closes the slot. */
void stk_tree_finish(struct stk_tree_span *span, struct stk_slot *slot,
		     u16 flags);

#endif /* STK_SPAN_TREE_H */
