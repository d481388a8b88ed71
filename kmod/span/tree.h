/* SPDX-License-Identifier: GPL-2.0 */
/* The span that pairs calls with their returns, and nests them into trees. */
#ifndef STK_SPAN_TREE_H
#define STK_SPAN_TREE_H

#include <linux/kprobes.h>
#include <linux/workqueue.h>

#include "compat/probe_kinds.h"
#include "span/kinds.h"
#include "span/seen_sites.h"
#include "span/slot.h"
#include "span/span.h"
#include "span/trampoline.h"

#define STK_MAX_LEFT_OUT 64

/* The most registers that any architecture has for arguments. */
#define STK_NOTED_ARGUMENTS 8

#define STK_COST_SHIFT 8

struct stk_children;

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
	struct stk_span_source spans; /* roots are let in once it is open */
	/* Every root's site lies in this range, which grows as modules come. */
	unsigned long roots_start;
	unsigned long roots_end;
	struct stk_slots slots;
	struct stk_kinds *kinds;
	struct stk_kretprobe
		*shared_kretprobe; /* NULL: a kretprobe for each function */

	struct stk_cost cost;
	unsigned long trampoline; /* what a tail call sees as its caller */
	struct stk_seen_sites *seen; /* NULL unless the hooks may be narrowed */
	unsigned int generation; /* odd while children may be unhooked */

	u32 max_depth;
	u32 max_size;
	u64 slower_than;
	bool raw_times;
	bool failing;
	bool off_cpu;
	bool by_kprobes;
	bool has_notes;
	bool has_steps;
	u8 argument_count; /* to note, and their places among a hook's registers */
	u8 argument_words[STK_NOTED_ARGUMENTS];
	u32 step_cost; /* as in struct stk_cost */

	struct {
		struct task_struct *task;
		unsigned long dummy; /* the site of stk_dummy() */
		bool returning;
		bool declined; /* the return of stk_dummy() was not caught */
		bool failed;
		unsigned int count;
		u64 sites[STK_MAX_LEFT_OUT];
	} rehearsal;

	union stk_trampoline_table roots; /* with STK_HAS_TRAMPOLINE */

	/* These are for a kretprobe on each function. */
	struct stk_children
		*children; /* NULL unless they are found in the code */
	struct stk_cost trap_cost; /* where @cost is that of a jump */
	u32 site_cost[2]; /* of a struct stk_pointer_site, by its @is_after */
	u32 *measured_site; /* the usual one of those; or NULL */

	struct delayed_work reaper;
	/* These are span/calibrate.c's. */
	u32 gauge; /* as it read when the costs were measured */
	unsigned int cost_generation;
	u8 gauge_pause;
	bool gauge_was_in_tree;
	/* The last measurement failed, or ran while ftrace was off. */
	bool cost_is_stale;
};

static __always_inline struct stk_tree_span *stk_to_tree(
	struct stk_span_source *spans)
{
	return container_of(spans, struct stk_tree_span, spans);
}

/* A first, quick test of a call by the current task, whose bucket is @bucket. Any context. */
static __always_inline bool stk_tree_may_want(const struct stk_tree_span *span,
					      const struct stk_bucket *bucket,
					      unsigned long site)
{
	return READ_ONCE(bucket->used) ||
	       (site >= READ_ONCE(span->roots_start) &&
		site < READ_ONCE(span->roots_end));
}

/* Only where the kernel's instructions can be decoded is span/children.c built. */
#define stk_tree_reads_code(span) (STK_READS_CODE && (span)->children)

/* What the kretprobe on the function at @address costs. */
static inline struct stk_cost *stk_tree_cost(struct stk_tree_span *span,
					     unsigned long address)
{
	return !span->shared_kretprobe && stk_kprobe_traps(address) ?
		       &span->trap_cost :
		       &span->cost;
}

static inline void stk_cost_correct(u32 *cost, s32 left_over)
{
	WRITE_ONCE(*cost, max_t(s64, (s64)*cost + left_over, 0));
}

/* These may sleep. While it has the lock, no other capture hooks the functions to measure on. */
int stk_cost_lock(struct stk_tree_span *span, struct netlink_ext_ack *extack);
void stk_cost_unlock(void);
/* Measures the costs of a capture that is live. After an error, the next check tries again. */
int stk_cost_calibrate(struct stk_tree_span *span);
/* For the reaper: measures again if hooks have become cheaper, or another capture has started. */
void stk_cost_check(struct stk_tree_span *span);
/* Before the hooks are removed, and after the last call of the others. */
void stk_cost_disown(struct stk_tree_span *span);

/* These need that lock, and a task that is in none of the capture's trees. */
int stk_cost_measure_span(struct stk_tree_span *span);
/* A time, as in struct stk_cost, that falls when other tracers add less to a hook. */
u32 stk_cost_read_gauge(void);
/* What a call costs its caller beyond the known costs; in *@recorded, what its duration has. */
s32 stk_cost_measure(struct stk_tree_span *span, struct stk_slot *slot,
		     long (*function)(long), s32 *recorded);
/* Makes one call as a child in the slot, and returns its result. */
long stk_cost_call(struct stk_tree_span *span, struct stk_slot *slot,
		   long (*function)(long));
long stk_cost_plain(long value);

/* Its steps without the shared kretprobe. The first two need the lock of hooks, and arm nothing. */
int stk_probe_cost_add_gauge(struct stk_tree_span *span,
			     struct netlink_ext_ack *extack);
int stk_probe_cost_add(struct stk_tree_span *span,
		       struct netlink_ext_ack *extack);
void stk_probe_cost_settle(void);
void stk_probe_cost_measure(struct stk_tree_span *span, struct stk_slot *slot);

/* Only with STK_READS_CODE: the tree's @add_steps, and a probe whose cost is then measured. */
int stk_steps_add(struct stk_span_source *spans, struct stk_hook *request,
		  struct netlink_ext_ack *extack);
int stk_steps_add_own(struct stk_tree_span *span,
		      struct netlink_ext_ack *extack);
void stk_steps_measure(struct stk_tree_span *span, struct stk_slot *slot);

/* The tree's @print_open and @locate_open. */
void stk_tree_print_open(struct stk_span_source *spans);
void stk_tree_locate_open(struct stk_span_source *spans,
			  struct stk_vmcore_capture *layout);

/* The tree's @narrow. */
int stk_tree_narrow(struct stk_span_source *spans,
		    struct netlink_ext_ack *extack);

/* The rest runs in any context. @bucket is the current task's. */
void stk_tree_ftrace_hit(unsigned long site, unsigned long caller,
			 struct stk_tree_span *span, struct ftrace_regs *fregs,
			 struct stk_bucket *bucket);

/* Returns whether the return must be caught. Without a @frame, the kernel had no room to. */
bool stk_tree_kprobe_hit(struct stk_tree_span *span,
			 const struct stk_source *source,
			 const struct stk_hook *hook, struct pt_regs *regs,
			 struct stk_frame *frame);
void stk_tree_site_hit(struct stk_span_source *spans,
		       const struct stk_pointer_site *site,
		       struct pt_regs *regs);
void stk_tree_step_hit(struct stk_span_source *spans,
		       const struct stk_step *step);
int stk_tree_return(struct kretprobe_instance *ri, struct pt_regs *regs);
void stk_tree_time_switch(struct stk_tree_span *span, struct task_struct *prev,
			  struct task_struct *next);
void stk_tree_switch(void *data, STK_SCHED_SWITCH_ARGS(prev, next));

/* Inside the guard: notes a call that is about to be listed. False if there is no room. */
bool stk_tree_note_call(struct stk_tree_span *span, struct stk_slot *slot,
			const struct stk_origin *origin, u16 depth);

/*
 * Inside the guard: delivers the tree if it is wanted, and closes the slot. @regs are those at the
 * root's return, or NULL.
 */
void stk_tree_finish(struct stk_tree_span *span, struct stk_slot *slot,
		     const struct stk_guard *guard, struct pt_regs *regs,
		     u16 flags);

#endif /* STK_SPAN_TREE_H */
