// SPDX-License-Identifier: GPL-2.0
/* Decides what a call is to a tree, as it enters: a root, a child, or neither. */

#include <linux/sched/task.h>
#include <linux/timekeeping.h>

#include "arch/arch.h"
#include "base/guard.h"
#include "collect/saved.h"
#include "span/children.h"
#include "span/shared_kretprobe.h"

/* One hit of a hook, on its way to becoming a frame. */
struct stk_entered {
	struct stk_tree_span *span;
	const struct stk_cost *cost;
	const struct stk_pointer_site *site; /* NULL at a function's entry */
	struct stk_guard guard;
	struct stk_origin origin;
	struct stk_frame *frame; /* NULL until the return is caught */
	bool busy; /* it can't be: kprobes themselves made the call */
	u64 catch_start; /* with STK_ARCH_HOOK_RETURN_VARIES, if ftrace's hook has tried */
};

/* Returns a frame that does nothing yet, or NULL if there is no room. */
static __always_inline struct stk_frame *stk_call_catch(struct stk_entered *hit)
{
	/* A kprobe comes with its frame, unless its kretprobe had none left. */
	if (!hit->frame && hit->origin.kind == STK_AT_FTRACE) {
		if (STK_ARCH_HOOK_RETURN_VARIES)
			hit->catch_start = ktime_get_mono_fast_ns();
		hit->frame = stk_shared_kretprobe_return(
			hit->span->shared_kretprobe, hit->origin.address,
			hit->origin.fregs, &hit->busy);
	}
	if (likely(hit->frame))
		hit->frame->span = NULL;
	return hit->frame;
}

/*
 * The part of a timed call's cost that no other function's can stand for. It is read off the clock,
 * up to @end or else now, and so is in no struct stk_cost.
 */
static __always_inline u64 stk_call_catch_cost(const struct stk_entered *hit,
					       u64 end)
{
	s64 ns;

	if (!STK_ARCH_HOOK_RETURN_VARIES || !hit->catch_start)
		return 0;
	ns = (end ?: ktime_get_mono_fast_ns()) - hit->catch_start;
	return max_t(s64, ns, 0) << STK_COST_SHIFT;
}

/* Until the return, @off_cpu and @overhead hold the slot's running totals. */
static __always_inline void stk_call_push(struct stk_entered *hit,
					  struct stk_slot *slot,
					  struct stk_call *call, u16 depth)
{
	struct stk_frame *frame = hit->frame;
	u64 catch_cost;

	frame->span = hit->span;
	frame->kind = STK_HOOK_CHILD;
	frame->cost = hit->origin.caller == hit->span->trampoline ?
			      hit->cost->tail :
			      hit->cost->timed;
	frame->slot = slot;
	frame->call = call;
	frame->parent = slot->top;
	slot->top = call;

	/* One by one: for a whole struct, the compiler calls memset(). */
	call->address = hit->origin.address;
	call->duration = 0;
	call->off_cpu = slot->off_cpu;
	/* The return adds the usual cost, whichever this hook has. */
	call->overhead = slot->overhead + hit->span->cost.inside -
			 hit->cost->inside;
	call->retval = 0;
	call->lost = 0;
	call->cpu_in = raw_smp_processor_id();
	call->cpu_out = 0;
	call->depth = depth;
	call->flags = STK_CALL_UNFINISHED;
	call->incomplete = 0;
	/* Last, so that the call's time holds as little of ours as it can. */
	call->start = ktime_get_mono_fast_ns();

	/* That was before the call's start, so only its callers have it. */
	catch_cost = stk_call_catch_cost(hit, call->start);
	slot->overhead += catch_cost;
	call->overhead += catch_cost;
}

static __always_inline void stk_call_child(struct stk_entered *hit,
					   struct stk_slot *slot,
					   bool has_notes)
{
	struct stk_tree_span *span = hit->span;
	u32 depth = slot->top->depth + 1;

	if (unlikely(depth >= slot->max_depth)) {
		slot->overhead += hit->cost->untimed;
		/* Nobody asked for this limit, so what it cuts is a loss. */
		if (depth == STK_MAX_DEPTH)
			stk_slot_lose(slot);
		return;
	}

	if (likely(!slot->blind && slot->size < span->max_size &&
		   stk_call_catch(hit) &&
		   stk_slot_reserve(&span->slots, slot,
				    sizeof(struct stk_call)) &&
		   (!has_notes ||
		    stk_tree_note_call(span, slot, &hit->origin, depth)))) {
		stk_call_push(hit, slot,
			      stk_slot_take(slot, sizeof(struct stk_call)),
			      depth);
		return;
	}

	slot->overhead += hit->cost->untimed;
	if (!hit->busy && (hit->origin.kind != STK_AT_FTRACE ||
			   !stk_shared_kretprobe_busy())) {
		slot->blind = true;
		stk_slot_lose(slot);
	}
}

/* For a root that has programs. False if it is not to be a tree, and has been counted. */
static noinline bool stk_call_save(struct stk_entered *hit,
				   struct stk_slot *slot,
				   const struct stk_source *source)
{
	struct stk_capture *capture = source->capture;
	struct stk_origin origin = hit->origin;
	struct stk_run run = { &origin, capture->collector.ns };

	if (!stk_slot_add_saved(&hit->span->slots, slot)) {
		stk_capture_lose(capture, STK_LOSS_OPEN_TREES, 1);
		return false;
	}
	if (!stk_saved_take(slot->saved, source, &hit->guard, &origin))
		return false;
	slot->source = source;
	if (source->filter.needs_return)
		return true;

	origin.saved = slot->saved;
	run.out = stk_collect_scratch(capture, &hit->guard);
	if (stk_values_run(&source->filter, &hit->guard, &run))
		return true;
	stk_capture_reject(capture, STK_REJECT_FILTER);
	return false;
}

static noinline void stk_call_root(struct stk_entered *hit,
				   enum stk_context context,
				   const struct stk_kind *kind)
{
	struct stk_capture *capture = hit->span->spans.capture;
	const struct stk_source *source = READ_ONCE(kind->source);
	struct stk_slots *slots = &hit->span->slots;
	enum stk_loss loss = STK_LOSS_OPEN_TREES;
	struct stk_event *event;
	struct stk_slot *slot;

	/* Pairs with stk_span_open(). */
	if (!smp_load_acquire(&hit->span->spans.open) ||
	    !stk_capture_pass(capture, context != STK_IN_TASK))
		return;
	event = stk_collect_event(capture, &hit->guard, &hit->origin);
	if (!event)
		return;

	slot = stk_slot_open(slots, context);
	if (!slot)
		goto lose;
	if (stk_slot_append(slots, slot, event, event->header.size))
		slot->tree = stk_slot_extend(
			slots, slot, sizeof(*slot->tree) + sizeof(*slot->root));
	if (!slot->tree)
		goto close;
	/* Until the tree is finished, its size is where it starts. */
	slot->tree->header.size = slot->size - sizeof(*slot->tree) -
				  sizeof(*slot->root);
	if (unlikely(source && source->id) &&
	    !stk_call_save(hit, slot, source)) {
		stk_slot_close(slots, slot);
		put_task_struct(current);
		return;
	}
	if (unlikely(hit->span->has_notes) &&
	    !stk_tree_note_call(hit->span, slot, &hit->origin, 0))
		goto close;
	if (!stk_call_catch(hit)) {
		loss = hit->busy ? STK_LOSS_NESTED : STK_LOSS_RETURNS;
		goto close;
	}

	slot->root = slot->tree->calls;
	slot->max_depth = hit->span->max_depth;
	slot->root_size = kind->size;
	slot->root_flags = kind->flags;
	slot->generation = READ_ONCE(hit->span->generation);
	stk_call_push(hit, slot, slot->root, 0);
	return;

close:
	stk_slot_close(slots, slot);
	put_task_struct(current);
lose:
	stk_capture_lose(capture, loss, 1);
}

static noinline void stk_call_exclude(struct stk_entered *hit,
				      struct stk_slot *slot)
{
	struct stk_frame *frame = stk_call_catch(hit);

	slot->overhead += stk_call_catch_cost(hit, 0) +
			  (frame ? hit->cost->timed : hit->cost->untimed);
	if (!frame) {
		slot->blind |= !hit->busy;
		return;
	}
	frame->span = hit->span;
	frame->kind = STK_HOOK_EXCLUDE;
	frame->slot = slot;
	slot->excluded++;
}

/* It changes the context as it runs, so it is hidden from every context's tree. */
static noinline void stk_call_irq_edge(struct stk_entered *hit)
{
	struct stk_slot *slots[STK_IN_NMI];
	enum stk_context context;
	struct stk_frame *frame;
	bool any = false;
	u64 cost;

	for (context = STK_IN_TASK; context < STK_IN_NMI; context++) {
		slots[context] = stk_slot_find(&hit->span->slots, current,
					       context);
		any |= !!slots[context];
	}
	if (!any)
		return;

	frame = stk_call_catch(hit);
	cost = stk_call_catch_cost(hit, 0) + hit->cost->timed;
	for (context = STK_IN_TASK; context < STK_IN_NMI; context++) {
		if (frame)
			frame->interrupted[context] = slots[context];
		if (!slots[context])
			continue;
		if (frame) {
			slots[context]->interrupted++;
			slots[context]->overhead += cost;
		} else {
			slots[context]->blind |= !hit->busy;
		}
	}
	if (frame) {
		frame->span = hit->span;
		frame->kind = STK_HOOK_IRQ_EDGE;
	}
}

/* A root such as __do_softirq() or irq_enter() changes the context itself. */
static bool stk_call_follows(const struct stk_entered *hit,
			     const struct stk_slot *slot,
			     enum stk_context context)
{
	if (slot->interrupted)
		return false;
	if (slot->root_flags & STK_HOOK_F_RUNS_SOFTIRQS &&
	    context < STK_IN_HARDIRQ)
		return true;
	return slot->top == slot->root &&
	       hit->origin.caller - slot->root->address < slot->root_size;
}

/*
 * A call in a context that has no slot, by a task that may have one in another.
 * Either that slot follows its root here, or an interrupt is costing it time.
 */
static noinline struct stk_slot *stk_call_elsewhere(struct stk_entered *hit,
						    enum stk_context context)
{
	struct stk_bucket *bucket = stk_slots_bucket(&hit->span->slots,
						     current);
	unsigned long used = READ_ONCE(bucket->used);
	struct stk_way *way;

	for (way = bucket->ways; used; used >>= 1, way++) {
		struct stk_slot *slot;

		if ((READ_ONCE(way->key) & ~STK_KEY_CONTEXT) !=
		    (unsigned long)current)
			continue;
		slot = way->slot;
		if (stk_call_follows(hit, slot, context)) {
			WRITE_ONCE(way->key, stk_slot_key(current, context));
			return slot;
		}
		slot->overhead += hit->cost->untimed;
	}
	return NULL;
}

/* In an NMI, another handler, or a kprobe's trap, no return can be caught. */
static __always_inline bool stk_call_nested(const struct stk_entered *hit,
					    enum stk_context context)
{
	return hit->guard.outer || context == STK_IN_NMI ||
	       (hit->origin.kind == STK_AT_FTRACE && stk_arch_in_trap());
}

static __always_inline bool stk_call_barred(const struct stk_entered *hit,
					    enum stk_context context)
{
	return stk_call_nested(hit, context) || stk_task_returns_paused() ||
	       !stk_guard_watched();
}

static noinline void stk_call_refuse(struct stk_entered *hit,
				     const struct stk_kind *kind,
				     enum stk_context context)
{
	struct stk_capture *capture = hit->span->spans.capture;
	bool nested = stk_call_nested(hit, context);

	if (!READ_ONCE(hit->span->spans.open))
		return;
	if (kind->kind == STK_HOOK_ENTRY ?
		    stk_filter_ids(&capture->filter, current) :
		    !nested &&
			    stk_slot_find(&hit->span->slots, current, context))
		stk_capture_lose(capture,
				 nested ? STK_LOSS_NESTED : STK_LOSS_IDLE, 1);
}

/*
 * To time a function that every return passes through would recurse without end.
 * Which those are depends on the kernel's options, so before the capture goes
 * live, one call is timed to see what is hooked on its way back.
 */
static noinline void stk_call_rehearse(struct stk_entered *hit,
				       const struct stk_kind *kind)
{
	struct stk_tree_span *span = hit->span;
	unsigned long site = hit->origin.address;

	if (READ_ONCE(span->rehearsal.task) != current || in_nmi() ||
	    hit->origin.kind != STK_AT_FTRACE ||
	    kind->kind == STK_KIND_RETURN_PATH)
		return;

	if (site == span->rehearsal.dummy) {
		span->rehearsal.returning = stk_call_catch(hit);
		span->rehearsal.declined = !span->rehearsal.returning;
	} else if (!span->rehearsal.returning || stk_shared_kretprobe_busy()) {
		return;
	} else if (kind->kind == STK_HOOK_ENTRY ||
		   span->rehearsal.count == STK_MAX_LEFT_OUT) {
		span->rehearsal.failed = true;
	} else {
		span->rehearsal.sites[span->rehearsal.count++] = site;
		stk_kinds_set(span->kinds,
			      &(struct stk_kind){ site, 0,
						  STK_KIND_RETURN_PATH });
	}
}

/* A hit of a kprobe in an open tree. */
static noinline void stk_call_probed(struct stk_entered *hit,
				     const struct stk_kind *kind,
				     struct stk_slot *slot)
{
	struct stk_tree_span *span = hit->span;
	bool fits = slot->top->depth + 1 < slot->max_depth;

	if (stk_tree_reads_code(span) && hit->site) {
		if (fits)
			stk_children_follow(span->children, slot, hit->site,
					    hit->origin.regs);
	} else if (stk_tree_reads_code(span) &&
		   !stk_children_is_direct(span->children, slot,
					   hit->origin.caller)) {
		/* Its own children would pass for those of the root, and so would its steps. */
		if (kind->kind == STK_HOOK_ENTRY ||
		    (span->has_steps &&
		     hit->origin.address == slot->top->address)) {
			stk_call_exclude(hit, slot);
			return;
		}
	} else if (hit->origin.caller == span->trampoline &&
		   hit->origin.address == slot->top->address) {
		/* A loop that begins at the function's first instruction is no call. */
	} else if (hit->frame) {
		stk_call_child(hit, slot, span->has_notes);
		return;
	} else if (fits) {
		stk_slot_lack(slot, STK_LOSS_RETURNS);
	}
	slot->overhead += hit->cost->untimed;
}

static void stk_call_enter(struct stk_entered *hit, const struct stk_kind *kind)
{
	enum stk_context context = stk_context(hit->origin.kind);
	struct stk_tree_span *span = hit->span;
	struct stk_slot *slot;

	if (unlikely(!stk_capture_live(span->spans.capture))) {
		stk_call_rehearse(hit, kind);
		return;
	}
	if (unlikely(stk_call_barred(hit, context))) {
		stk_call_refuse(hit, kind, context);
		return;
	}
	if (unlikely(kind->kind == STK_HOOK_IRQ_EDGE)) {
		stk_call_irq_edge(hit);
		return;
	}

	slot = stk_slot_find(&span->slots, current, context);
	if (unlikely(!slot))
		slot = stk_call_elsewhere(hit, context);

	if (unlikely(!slot)) {
		if (kind->kind == STK_HOOK_ENTRY)
			stk_call_root(hit, context, kind);
	} else if (unlikely(slot->interrupted)) {
		slot->overhead += hit->cost->untimed;
		/* It would be a tree of its own, and the key is taken. */
		if (kind->kind == STK_HOOK_ENTRY && READ_ONCE(span->spans.open))
			stk_capture_lose(span->spans.capture, STK_LOSS_NESTED,
					 1);
	} else if (unlikely(slot->excluded ||
			    kind->kind == STK_KIND_RETURN_PATH)) {
		slot->overhead += hit->cost->untimed;
	} else if (unlikely(kind->kind == STK_HOOK_EXCLUDE)) {
		stk_call_exclude(hit, slot);
	} else if (hit->origin.kind != STK_AT_FTRACE) {
		stk_call_probed(hit, kind, slot);
	} else {
		stk_call_child(hit, slot, span->has_notes);
	}
}

static noinline void stk_call_unusual(unsigned long site, unsigned long caller,
				      struct stk_tree_span *span,
				      struct ftrace_regs *fregs,
				      unsigned int outer,
				      unsigned long irq_flags)
{
	struct stk_entered hit = {
		.span = span,
		.cost = &span->cost,
		.guard = { irq_flags, outer },
		.origin = { STK_AT_FTRACE, site, .caller = caller,
			    .fregs = fregs },
	};

	stk_call_enter(&hit, stk_kinds_find(READ_ONCE(span->kinds), site));
	/* The way back from here is as short as a child's, whose cost is the one that is known. */
	if (hit.frame && hit.frame->span && hit.frame->kind == STK_HOOK_CHILD &&
	    !hit.frame->parent)
		hit.frame->call->start = ktime_get_mono_fast_ns();
}

/* A short cut through stk_call_enter(), for a plain call inside an open tree. */
static __always_inline bool stk_call_usual(struct stk_entered *hit,
					   const struct stk_bucket *bucket)
{
	enum stk_context context = stk_context(STK_AT_FTRACE);
	struct stk_tree_span *span = hit->span;
	struct stk_slot *slot;
	u8 kind;

	if (unlikely(!stk_capture_live(span->spans.capture)))
		return false;
	slot = stk_bucket_find(bucket, current, context);
	if (unlikely(!slot || stk_call_barred(hit, context) ||
		     slot->interrupted || span->has_notes))
		return false;

	kind = stk_kinds_find(READ_ONCE(span->kinds), hit->origin.address)->kind;
	if (likely(kind == STK_HOOK_CHILD && !slot->excluded))
		stk_call_child(hit, slot, false);
	else if (kind == STK_HOOK_CHILD || kind == STK_KIND_RETURN_PATH)
		slot->overhead += hit->cost->untimed;
	else
		return false;
	return true;
}

/* @hit goes only to inline functions, so that it stays in registers. */
void stk_tree_ftrace_hit(unsigned long site, unsigned long caller,
			 struct stk_tree_span *span, struct ftrace_regs *fregs,
			 struct stk_bucket *bucket)
{
	struct stk_entered hit = {
		.span = span,
		.cost = &span->cost,
		.origin = { STK_AT_FTRACE, site, .caller = caller,
			    .fregs = fregs },
	};

	if (!stk_guard_enter(&hit.guard))
		return;
	if (unlikely(!stk_call_usual(&hit, bucket)))
		stk_call_unusual(site, caller, span, fregs, hit.guard.outer,
				 hit.guard.irq_flags);
	stk_guard_exit(&hit.guard);
}

bool stk_tree_kprobe_hit(struct stk_tree_span *span,
			 const struct stk_source *source,
			 const struct stk_hook *hook, struct pt_regs *regs,
			 struct stk_frame *frame)
{
	/* A root that is missed is at most a child of another. */
	const struct stk_kind kind = { hook->address, 0,
				       frame ? hook->kind : STK_HOOK_CHILD,
				       hook->flags, source };
	struct stk_entered hit = {
		.span = span,
		.cost = stk_tree_cost(span, hook->address),
		.origin = { STK_AT_ENTRY, hook->address, .regs = regs },
		.frame = frame,
	};
	unsigned long key;

	if (frame)
		frame->span = NULL;
	if (!stk_guard_enter(&hit.guard))
		return false;
	hit.origin.caller = stk_arch_return_address(regs, &key);
	stk_call_enter(&hit, &kind);
	if (stk_tree_reads_code(span) && frame && frame->span &&
	    frame->kind == STK_HOOK_CHILD)
		stk_children_check(span->children, frame->slot);
	stk_guard_exit(&hit.guard);
	return frame && frame->span;
}

void stk_tree_site_hit(struct stk_span_source *spans,
		       const struct stk_pointer_site *site,
		       struct pt_regs *regs)
{
	static const struct stk_kind kind = { .kind = STK_HOOK_CHILD };
	struct stk_tree_span *span = stk_to_tree(spans);
	const struct stk_cost cost = {
		.untimed = span->site_cost[site->is_after]
	};
	struct stk_entered hit = {
		.span = span,
		.cost = &cost,
		.site = site,
		.origin = { STK_AT_INSTRUCTION, site->address, .regs = regs },
	};

	if (!stk_guard_enter(&hit.guard))
		return;
	stk_call_enter(&hit, &kind);
	stk_guard_exit(&hit.guard);
}
