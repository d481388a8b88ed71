// SPDX-License-Identifier: GPL-2.0
/*
 * The trees that are open at a crash. Those of the crashing task, and of the interrupts on top of
 * it, are printed; an image of memory has all.
 */

#include "arch/nofault.h"
#include "crash/crash.h"
#include "span/tree.h"

/*
 * Of one tree, only the open calls and their own children count: so many of the latest of those,
 * and as many that are open before them.
 */
#define STK_CRASH_CALLS 16

static void stk_tree_print_call(const struct stk_call *call)
{
	int indent = 2 + min_t(int, call->depth, 2 * STK_CRASH_CALLS);
	void *function = (void *)(unsigned long)call->address;

	if (call->flags & STK_CALL_UNFINISHED)
		stk_crash_print("%*s%ps() {", indent, "", function);
	else
		stk_crash_print("%*s%ps() = %#llx", indent, "", function,
				call->retval);
}

/* Returns how many of those it has. Prints the latest, unless @total is 0. */
static u32 stk_tree_walk(const struct stk_tree_span *span,
			 const struct stk_slot *slot, u32 total)
{
	const struct stk_chunk *at = &slot->first;
	u32 count = 0, open = 0, depth = 0, left = span->slots.chunk_count;
	const struct stk_call *next = NULL;
	struct stk_chunk chunk;
	struct stk_call call;

	for (; at && left-- &&
	       __stk_read_kernel(&chunk, (unsigned long)at, sizeof(chunk));
	     at = chunk.next) {
		if (next)
			next = (const void *)(at + 1);
		else if ((void *)slot->root > (void *)at &&
			 (void *)slot->root < chunk.free)
			next = slot->root;
		for (; next &&
		       (void *)(next + 1) <=
			       min(chunk.free, (void *)at + STK_CHUNK_SIZE) &&
		       __stk_read_kernel(&call, (unsigned long)next,
					 sizeof(call));
		     next++) {
			if (call.depth > depth)
				continue;
			depth += !!(call.flags & STK_CALL_UNFINISHED);
			if (++count <= total &&
			    (count + STK_CRASH_CALLS > total ||
			     (call.flags & STK_CALL_UNFINISHED &&
			      open++ < STK_CRASH_CALLS)))
				stk_tree_print_call(&call);
		}
	}
	return count;
}

void stk_tree_print_open(struct stk_span_source *spans)
{
	static const char *const names[] = { "the task", "a softirq",
					     "an interrupt" };
	const struct stk_tree_span *span = stk_to_tree(spans);
	unsigned int context;

	for (context = 0; context < ARRAY_SIZE(names); context++) {
		const struct stk_slot *slot = stk_slot_find(&span->slots,
							    current, context);
		u32 total = slot ? stk_tree_walk(span, slot, 0) : 0;

		if (!total)
			continue;
		stk_crash_print(
			" a tree is open in %s; its open calls, and their latest children:",
			names[context]);
		stk_tree_walk(span, slot, total);
	}
}

void stk_tree_locate_open(struct stk_span_source *spans,
			  struct stk_vmcore_capture *layout)
{
	const struct stk_slots *slots = &stk_to_tree(spans)->slots;
	struct stk_pagelist *pagelist = &spans->capture->pagelist;

	if (!STK_HAS_PART(RECOVER))
		return;
	layout->slot_root = offsetof(struct stk_slot, root);
	layout->slot_notes = offsetof(struct stk_slot, notes);
	layout->slot_first = offsetof(struct stk_slot, first);
	stk_pagelist_add_memory(pagelist, STK_VMCORE_BUCKETS, 0, slots->buckets,
				sizeof(*slots->buckets)
					<< (32 - slots->bucket_shift));
	stk_pagelist_add_memory(pagelist, STK_VMCORE_CHUNKS, 0, slots->chunks,
				(size_t)slots->chunk_count * STK_CHUNK_SIZE);
}
