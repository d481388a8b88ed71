// SPDX-License-Identifier: GPL-2.0
/*
 * The span of a block on a process's heap, from its allocation until it is freed.
 *
 * Another thread can be given an address as soon as the allocator has it back. So a
 * block is listed when the call that made it returns, and is taken off the list before
 * the call that may free it begins.
 */

#include <linux/sched/signal.h>

#include "span/span.h"
#include "span/user_call.h"

/* A call with more calls inside it is taken to have been left by a longjmp(). */
#define STK_HEAP_MAX_INNER 32

struct stk_block {
	struct stk_open open; /* by process and address */
	u64 stack_id; /* 0 if the block is not listed */
	u64 size;
};

/*
 * A call of the allocator that is inside no other. A thread's latest is also kept under
 * the key of the thread, and that copy owes the calls inside it.
 */
struct stk_heap_request {
	struct stk_user_call call;
	unsigned long sp;
	unsigned long result; /* where the address goes, if it is not returned */
	u64 size;
	struct stk_block old; /* that is being resized */
	bool has_left; /* by a jump, which may lead to another allocator */
};

struct stk_heap {
	struct stk_span_source spans;
	bool lists;
	struct stk_opens blocks;
	struct stk_user_calls *requests;
};

static struct stk_heap *stk_to_heap(struct stk_span_source *spans)
{
	return container_of(spans, struct stk_heap, spans);
}

/* No stack pointer is odd. */
static unsigned long stk_heap_thread_key(void)
{
	return (unsigned long)current->pid << 1 | 1;
}

static void stk_heap_release(struct stk_heap *heap,
			     const struct stk_block *block)
{
	const struct stk_span span = {
		.header.flags = STK_SPAN_LAST,
		.kind = STK_SPAN_FREED,
		.site = block->stack_id,
		.total = block->size,
	};

	if (block->stack_id)
		stk_sink_measure(heap->spans.capture, &span, NULL);
}

/* Takes the block at @address off the list, and copies it to the zeroed @copy. */
static void stk_heap_take(struct stk_heap *heap, unsigned long address,
			  struct stk_block *copy)
{
	u64 owner = stk_user_owner(current);
	struct stk_open_bucket *bucket = stk_opens_lock(&heap->blocks, owner,
							address);
	struct stk_block *block = stk_opens_find(bucket, owner, address);

	if (block) {
		*copy = *block;
		stk_opens_remove(&heap->blocks, bucket, &block->open);
	}
	stk_opens_unlock(bucket);
}

static void stk_heap_free(struct stk_heap *heap, unsigned long address)
{
	struct stk_block block = {};

	stk_heap_take(heap, address, &block);
	stk_heap_release(heap, &block);
}

static u64 stk_heap_put_stack(struct stk_heap *heap, struct stk_event *event,
			      u64 size)
{
	const struct stk_span span = { .kind = STK_SPAN_SITE, .total = size };

	return stk_sink_sum(heap->spans.capture, event, &span);
}

/* Lists a block that has its stack, or else takes that from @event. No room means no stack. */
static void stk_heap_list(struct stk_heap *heap, const struct stk_block *new,
			  struct stk_event *event)
{
	u64 owner = stk_user_owner(current);
	struct stk_open_bucket *bucket = stk_opens_lock(&heap->blocks, owner,
							new->open.key);
	struct stk_block *block = stk_opens_add(&heap->blocks, bucket, owner,
						new->open.key);

	if (block) {
		block->size = new->size;
		block->stack_id = event ? stk_heap_put_stack(heap, event,
							     new->size) :
					  new->stack_id;
	} else {
		stk_capture_lose(heap->spans.capture, STK_LOSS_OPEN_SPANS, 1);
		stk_heap_release(heap, new);
	}
	stk_opens_unlock(bucket);
}

/* Returns the block that the call frees or resizes, or 0. */
static unsigned long stk_heap_read_call(struct stk_heap_request *request,
					const struct stk_user_regs *regs)
{
	unsigned long first = stk_user_argument(regs, 0);

	switch (request->call.function->kind) {
	case STK_HOOK_MALLOC:
		request->size = first;
		return 0;
	case STK_HOOK_CALLOC:
		/* If this overflows, the call fails. */
		request->size = (u64)first * stk_user_argument(regs, 1);
		return 0;
	case STK_HOOK_MEMALIGN:
		request->size = stk_user_argument(regs, 1);
		return 0;
	case STK_HOOK_POSIX_MEMALIGN:
		request->result = first;
		request->size = stk_user_argument(regs, 2);
		return 0;
	case STK_HOOK_REALLOC:
		request->size = stk_user_argument(regs, 1);
		return first;
	default:
		return first;
	}
}

/* What is inside the thread's latest call, @outer, if that is still going on. */
static void stk_heap_begin_inner(struct stk_heap *heap,
				 struct stk_heap_request *outer,
				 unsigned long old)
{
	outer->call.owed++;
	stk_user_calls_put(heap->requests, &outer->call);
	if (old)
		stk_heap_free(heap, old);
}

static void stk_heap_begin(struct stk_heap *heap, struct stk_heap_request *new,
			   unsigned long old)
{
	struct stk_heap_request before = {};

	if (old)
		stk_heap_take(heap, old, &new->old);
	/* That one has made a tail call, or else it was left by a longjmp(). */
	if (stk_user_calls_take(heap->requests, new->sp, NULL, &before.call)) {
		if (stk_user_call_returns_to(&before.call, new->call.caller) &&
		    !new->old.stack_id)
			new->old = before.old;
		else
			stk_heap_release(heap, &before.old);
	}
	if (!stk_user_calls_put(heap->requests, &new->call)) {
		stk_heap_release(heap, &new->old);
		return;
	}
	new->call.open.key = stk_heap_thread_key();
	stk_user_calls_put(heap->requests, &new->call);
}

static bool stk_heap_take_latest(struct stk_heap *heap,
				 struct stk_heap_request *latest)
{
	return stk_user_calls_take(heap->requests, stk_heap_thread_key(), NULL,
				   &latest->call);
}

static void stk_heap_enter(struct stk_span_source *spans,
			   const struct stk_user_call *call,
			   const struct stk_user_regs *regs)
{
	struct stk_heap *heap = stk_to_heap(spans);
	struct stk_heap_request request = { .call = *call, .sp = regs->sp };
	unsigned long old = stk_heap_read_call(&request, regs);
	struct stk_heap_request latest = {};
	struct stk_guard guard;
	bool is_inside = false;

	/* Any thread of the process may free a block. */
	if (!stk_user_calls_guard(heap->spans.capture, &guard))
		return;
	if (call->function->kind == STK_HOOK_FREE) {
		if (old)
			stk_heap_free(heap, old);
		goto out;
	}
	if (stk_heap_take_latest(heap, &latest)) {
		/* Reading the stack may sleep. */
		stk_guard_exit(&guard);
		is_inside = stk_user_call_is_above(&latest.call, latest.sp,
						   regs);
		if (!stk_user_calls_guard(heap->spans.capture, &guard))
			return;
	}

	if (is_inside && !latest.has_left &&
	    latest.call.owed < STK_HEAP_MAX_INNER) {
		stk_heap_begin_inner(heap, &latest, old);
		goto out;
	}
	if (latest.call.function != call->function &&
	    (latest.sp == regs->sp ?
		     stk_user_call_returns_to(&latest.call, call->caller) :
		     is_inside && latest.has_left))
		latest.call.owed = 0; /* this call does its work */
	stk_capture_lose(heap->spans.capture, STK_LOSS_USER_RETURN,
			 latest.call.owed);
	stk_heap_begin(heap, &request, old);
out:
	stk_guard_exit(&guard);
}

/* Moves the request that ends with @call to @request. There is none for an inner call. */
static bool stk_heap_end(struct stk_heap *heap,
			 const struct stk_user_call *call,
			 struct stk_heap_request *request)
{
	struct stk_heap_request latest;

	if (!stk_user_calls_take(heap->requests, call->open.key, call->function,
				 &request->call))
		return false;
	if (!stk_user_call_returns_to(&request->call, call->caller)) {
		stk_heap_release(heap, &request->old);
		return false;
	}
	/* A coroutine may have begun it on another thread, or before other calls. */
	if (stk_heap_take_latest(heap, &latest) && latest.sp != request->sp)
		stk_capture_lose(heap->spans.capture, STK_LOSS_USER_RETURN,
				 latest.call.owed);
	return true;
}

static void stk_heap_leave(struct stk_span_source *spans,
			   const struct stk_user_call *call)
{
	struct stk_heap *heap = stk_to_heap(spans);
	struct stk_heap_request request;
	struct stk_guard guard;

	if (!stk_user_calls_guard(heap->spans.capture, &guard))
		return;
	if (stk_heap_end(heap, call, &request)) {
		if (request.old.stack_id)
			stk_heap_list(heap, &request.old, NULL);
		request.has_left = true;
		request.call.owed = 1;
		request.call.open.key = stk_heap_thread_key();
		stk_user_calls_put(heap->requests, &request.call);
	}
	stk_guard_exit(&guard);
}

static void stk_heap_allocate(struct stk_heap *heap,
			      const struct stk_guard *guard,
			      const struct stk_origin *origin,
			      const struct stk_block *block)
{
	struct stk_capture *capture = heap->spans.capture;
	struct stk_event *event = NULL;

	/* What was there has been freed, by a function that is not hooked. */
	stk_heap_free(heap, block->open.key);
	if (stk_filter_pass(&capture->filter, current, raw_smp_processor_id(),
			    false))
		event = stk_collect_event(capture, guard, origin);
	if (event && heap->lists)
		stk_heap_list(heap, block, event);
	else if (event)
		stk_heap_put_stack(heap, event, block->size);
}

static void stk_heap_return(struct stk_span_source *spans,
			    const struct stk_user_call *call,
			    const struct stk_origin *origin)
{
	struct stk_heap *heap = stk_to_heap(spans);
	unsigned long address = stk_user_register(origin->user, 0);
	struct stk_block block = {};
	struct stk_heap_request request;
	struct stk_guard guard;

	if (!stk_user_calls_guard(heap->spans.capture, &guard))
		return;
	if (!stk_heap_end(heap, call, &request))
		goto out;
	if (call->function->kind == STK_HOOK_POSIX_MEMALIGN) {
		stk_guard_exit(&guard);
		address = (u32)address ?
				  0 :
				  stk_user_load(origin->user, request.result);
		if (!stk_user_calls_guard(heap->spans.capture, &guard))
			return;
	}
	block.open.key = address;
	block.size = request.size;

	/* A realloc() that fails leaves the block as it was. One to nothing frees it. */
	if (!address && request.size && request.old.stack_id)
		stk_heap_list(heap, &request.old, NULL);
	else
		stk_heap_release(heap, &request.old);
	if (address)
		stk_heap_allocate(heap, &guard, origin, &block);
out:
	stk_guard_exit(&guard);
}

static int stk_heap_create(struct stk_span_source *spans,
			   const struct nlattr *attr,
			   struct netlink_ext_ack *extack)
{
	struct stk_capture *capture = spans->capture;
	struct stk_heap *heap = stk_to_heap(spans);
	u32 flags = nla_get_u32(attr);
	int err;

	if (flags & ~STK_HEAP_NO_MEASURES)
		return stk_refuse(extack, -EINVAL,
				  "unknown flag for the span of the heap");
	heap->lists = !(flags & STK_HEAP_NO_MEASURES);

	err = stk_opens_init(&heap->blocks, sizeof(struct stk_block),
			     heap->lists ? 2 * stk_sink_memory(&capture->sink) :
					   0);
	if (err)
		return err;
	/* What a process left at its end stays allocated, but need not stay listed. */
	heap->requests = stk_user_calls_create(capture,
					       sizeof(struct stk_heap_request),
					       &heap->blocks);
	return heap->requests ? 0 : -ENOMEM;
}

static void stk_heap_stop(struct stk_span_source *spans)
{
	if (stk_to_heap(spans)->requests)
		stk_user_calls_flush(stk_to_heap(spans)->requests);
}

static void stk_heap_destroy(struct stk_span_source *spans)
{
	stk_user_calls_destroy(stk_to_heap(spans)->requests);
	stk_opens_destroy(&stk_to_heap(spans)->blocks);
}

static bool stk_heap_takes_uprobe(unsigned int kind)
{
	return kind >= STK_HOOK_MALLOC && kind <= STK_HOOK_FREE;
}

const struct stk_span_ops stk_heap_ops = {
	.size = sizeof(struct stk_heap),
	.needs_hooks = true,
	.create = stk_heap_create,
	.stop = stk_heap_stop,
	.destroy = stk_heap_destroy,
	.takes_uprobe = stk_heap_takes_uprobe,
	.user_called = stk_heap_enter,
	.user_returned = stk_heap_return,
	.user_left = stk_heap_leave,
};
