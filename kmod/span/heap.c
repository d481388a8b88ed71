// SPDX-License-Identifier: GPL-2.0
/*
 * The span of a block on a process's heap, from its allocation until it is freed.
 *
 * Another thread can be given an address as soon as the allocator has it back. So a
 * block is listed when the call that made it returns, and is taken off the list before
 * the call that may free it begins.
 */

#include <linux/pid_namespace.h>
#include <linux/sched/signal.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/workqueue.h>

#include "compat/uprobe.h"
#include "span/heap.h"
#include "span/open.h"

#define STK_HEAP_SWEEP_PERIOD HZ
#define STK_HEAP_CALL_MEMORY SZ_256K

struct stk_block {
	struct stk_open open; /* by process and address */
	u64 site; /* 0 if the block is not listed */
	u64 size;
};

/* The outermost call of the allocator in a thread. */
struct stk_request {
	struct stk_open open; /* by process and thread id */
	const struct stk_hook *hook;
	unsigned long sp;
	unsigned long result; /* where the address goes, if it is not returned */
	u64 size;
	struct stk_block old; /* that is being resized */
};

struct stk_heap {
	struct stk_capture *capture;
	bool lists;
	struct stk_opens blocks;
	struct stk_opens requests;
	struct delayed_work sweep;
};

/* Tells apart the processes that had one id, and the programs that one has run. */
static u64 stk_heap_owner(const struct task_struct *task)
{
	u32 life = hash_64(task->group_leader->start_time, 32) +
		   task->self_exec_id;

	return (u64)life << 32 | task->tgid;
}

/* 0 if it can't be read. */
static unsigned long stk_heap_load(const struct stk_user_regs *regs,
				   unsigned long address)
{
	unsigned long word;
	u32 narrow;

	if (stk_word_size(regs->abi) == sizeof(narrow))
		return get_user(narrow, (u32 __user *)address) ? 0 : narrow;
	return get_user(word, (unsigned long __user *)address) ? 0 : word;
}

static unsigned long stk_heap_register(const struct stk_user_regs *regs,
				       int index)
{
	unsigned long value = regs->values[index];

	return stk_word_size(regs->abi) == sizeof(u32) ? (u32)value : value;
}

static unsigned long stk_heap_argument(const struct stk_user_regs *regs,
				       unsigned int n)
{
	int index = stk_argument_register(regs->abi, n);

	return index < 0 ?
		       stk_heap_load(regs,
				     regs->sp + stk_argument_offset(regs->abi,
								    n)) :
		       stk_heap_register(regs, index);
}

static void stk_heap_release(struct stk_heap *heap,
			     const struct stk_block *block)
{
	const struct stk_span span = {
		.header.flags = STK_SPAN_LAST,
		.kind = STK_SPAN_FREED,
		.site = block->site,
		.total = block->size,
	};

	if (block->site)
		stk_sink_measure(heap->capture, &span, NULL);
}

/* Takes the block at @address off the list, and copies it to the zeroed @copy. */
static void stk_heap_take(struct stk_heap *heap, unsigned long address,
			  struct stk_block *copy)
{
	u64 owner = stk_heap_owner(current);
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

static u64 stk_heap_put_site(struct stk_heap *heap, struct stk_event *event,
			     u64 size)
{
	const struct stk_span span = { .kind = STK_SPAN_SITE, .total = size };

	return stk_sink_sum(heap->capture, event, &span);
}

/* Lists a block that has its site, or else makes @event that. No room means no site. */
static void stk_heap_list(struct stk_heap *heap, const struct stk_block *new,
			  struct stk_event *event)
{
	u64 owner = stk_heap_owner(current);
	struct stk_open_bucket *bucket = stk_opens_lock(&heap->blocks, owner,
							new->open.key);
	struct stk_block *block = stk_opens_add(&heap->blocks, bucket, owner,
						new->open.key);

	if (block) {
		block->size = new->size;
		block->site = event ? stk_heap_put_site(heap, event,
							new->size) :
				      new->site;
	} else {
		stk_capture_lose(heap->capture, STK_LOSS_OPEN_SPANS, 1);
		stk_heap_release(heap, new);
	}
	stk_opens_unlock(bucket);
}

/* Returns the block that the call frees or resizes, or 0. */
static unsigned long stk_heap_read_call(struct stk_request *request,
					const struct stk_user_regs *regs)
{
	unsigned long first = stk_heap_argument(regs, 0);

	switch (request->hook->kind) {
	case STK_HOOK_MALLOC:
		request->size = first;
		return 0;
	case STK_HOOK_CALLOC:
		/* If this overflows, the call fails. */
		request->size = (u64)first * stk_heap_argument(regs, 1);
		return 0;
	case STK_HOOK_MEMALIGN:
		request->size = stk_heap_argument(regs, 1);
		return 0;
	case STK_HOOK_POSIX_MEMALIGN:
		request->result = first;
		request->size = stk_heap_argument(regs, 2);
		return 0;
	case STK_HOOK_REALLOC:
		request->size = stk_heap_argument(regs, 1);
		return first;
	default:
		return first;
	}
}

/* Whether a call at @sp is inside @outer. That may have been left by a longjmp(). */
static bool stk_heap_is_inside(const struct stk_request *outer,
			       unsigned long sp)
{
	struct stk_word awaited;
	void *at = NULL;

	while (sp <= outer->sp &&
	       stk_uprobe_next_return(current, &at, &awaited)) {
		if (awaited.address == outer->sp)
			return true;
	}
	return false;
}

static void stk_heap_begin(struct stk_heap *heap, struct stk_request *new,
			   unsigned long old)
{
	u64 owner = stk_heap_owner(current);
	struct stk_open_bucket *bucket = stk_opens_lock(&heap->requests, owner,
							current->pid);
	struct stk_request *request = stk_opens_find(bucket, owner,
						     current->pid);

	if (old)
		stk_heap_take(heap, old, &new->old);
	if (request && stk_heap_is_inside(request, new->sp)) {
		stk_heap_release(heap, &new->old);
		goto unlock;
	}

	if (request) {
		stk_capture_lose(heap->capture, STK_LOSS_RETURNS, 1);
		stk_heap_release(heap, &request->old);
	} else {
		request = stk_opens_add(&heap->requests, bucket, owner,
					current->pid);
	}
	if (request) {
		new->open = request->open;
		*request = *new;
	} else {
		stk_capture_lose(heap->capture, STK_LOSS_RETURNS, 1);
		stk_heap_release(heap, &new->old);
	}
unlock:
	stk_opens_unlock(bucket);
}

/* Enters the guard, if the process is wanted. Any of its threads may free a block. */
static bool stk_heap_guard(struct stk_heap *heap, struct stk_guard *guard)
{
	if (!stk_guard_enter(guard))
		return false;
	if (stk_capture_admit(heap->capture) &&
	    stk_filter_process(&heap->capture->filter, current))
		return true;
	stk_guard_exit(guard);
	return false;
}

void stk_heap_enter(struct stk_heap *heap, const struct stk_hook *hook)
{
	struct stk_request request = { .hook = hook };
	struct stk_user_regs regs;
	struct stk_guard guard;
	unsigned long old;

	if (!stk_arch_user_regs(&regs, current))
		return;
	request.sp = regs.sp;
	old = stk_heap_read_call(&request, &regs);
	if (!stk_heap_guard(heap, &guard))
		return;
	if (hook->kind != STK_HOOK_FREE)
		stk_heap_begin(heap, &request, old);
	else if (old)
		stk_heap_free(heap, old);
	stk_guard_exit(&guard);
}

/* Copies out the thread's request, if this is its return. That may have popped a word. */
static bool stk_heap_end(struct stk_heap *heap, const struct stk_hook *hook,
			 unsigned long sp, struct stk_request *copy)
{
	u64 owner = stk_heap_owner(current);
	struct stk_open_bucket *bucket;
	struct stk_request *request;
	struct stk_guard guard;
	bool ends;

	if (!stk_heap_guard(heap, &guard))
		return false;
	bucket = stk_opens_lock(&heap->requests, owner, current->pid);
	request = stk_opens_find(bucket, owner, current->pid);
	ends = request && request->hook == hook &&
	       sp - request->sp <= sizeof(long);
	if (ends) {
		*copy = *request;
		stk_opens_remove(&heap->requests, bucket, &request->open);
	}
	stk_opens_unlock(bucket);
	stk_guard_exit(&guard);
	return ends;
}

static void stk_heap_allocate(struct stk_heap *heap,
			      const struct stk_guard *guard,
			      const struct stk_origin *origin,
			      const struct stk_block *block)
{
	struct stk_capture *capture = heap->capture;
	struct stk_event *event = NULL;

	/* What was there has been freed, by a function that is not hooked. */
	stk_heap_free(heap, block->open.key);
	if (stk_filter_pass(&capture->filter, current, raw_smp_processor_id(),
			    false))
		event = stk_collect_event(capture, guard, origin);
	if (event && heap->lists)
		stk_heap_list(heap, block, event);
	else if (event)
		stk_heap_put_site(heap, event, block->size);
}

void stk_heap_return(struct stk_heap *heap, const struct stk_hook *hook,
		     const struct stk_origin *origin)
{
	struct stk_block block = {};
	struct stk_request request;
	struct stk_user_regs regs;
	struct stk_guard guard;
	unsigned long address;

	if (!stk_arch_user_regs(&regs, current) ||
	    !stk_heap_end(heap, hook, regs.sp, &request))
		return;
	address = stk_heap_register(&regs, 0);
	if (hook->kind == STK_HOOK_POSIX_MEMALIGN)
		address = (u32)address ? 0 :
					 stk_heap_load(&regs, request.result);
	block.open.key = address;
	block.size = request.size;
	if (!stk_heap_guard(heap, &guard))
		return;

	/* A realloc() that fails leaves the block as it was. One to nothing frees it. */
	if (!address && request.size && request.old.site)
		stk_heap_list(heap, &request.old, NULL);
	else
		stk_heap_release(heap, &request.old);
	if (address)
		stk_heap_allocate(heap, &guard, origin, &block);
	stk_guard_exit(&guard);
}

/* What a process left at its end stays allocated, but need not stay listed. */
static bool stk_heap_is_orphan(struct stk_open *open, void *unused)
{
	struct task_struct *task;
	bool gone;

	rcu_read_lock();
	task = pid_task(find_pid_ns((u32)open->owner, &init_pid_ns),
			PIDTYPE_PID);
	gone = !task || stk_heap_owner(task) != open->owner;
	rcu_read_unlock();
	return gone;
}

static void stk_heap_sweep_one(struct stk_opens *opens)
{
	unsigned int index = 0;

	if (READ_ONCE(opens->used) < opens->capacity / 2)
		return;
	while (stk_opens_sweep(opens, index, stk_heap_is_orphan, NULL))
		index++;
}

static void stk_heap_sweep(struct work_struct *work)
{
	struct stk_heap *heap = container_of(work, struct stk_heap, sweep.work);

	stk_heap_sweep_one(&heap->blocks);
	stk_heap_sweep_one(&heap->requests);
	schedule_delayed_work(&heap->sweep, STK_HEAP_SWEEP_PERIOD);
}

int stk_heap_create(struct stk_capture *capture, u32 flags,
		    struct netlink_ext_ack *extack)
{
	struct stk_heap *heap;
	int err;

	if (flags & ~STK_HEAP_NO_MEASURES) {
		NL_SET_ERR_MSG(extack, "unknown flag for the span of the heap");
		return -EINVAL;
	}
	heap = kzalloc(sizeof(*heap), GFP_KERNEL);
	if (!heap)
		return -ENOMEM;
	capture->heap = heap;
	heap->lists = !(flags & STK_HEAP_NO_MEASURES);
	heap->capture = capture;
	INIT_DELAYED_WORK(&heap->sweep, stk_heap_sweep);

	err = stk_opens_init(&heap->blocks, sizeof(struct stk_block),
			     heap->lists ? 2 * stk_sink_memory(&capture->sink) :
					   0);
	err = err   ?:
		      stk_opens_init(&heap->requests,
				     sizeof(struct stk_request),
				     STK_HEAP_CALL_MEMORY);
	if (!err)
		schedule_delayed_work(&heap->sweep, STK_HEAP_SWEEP_PERIOD);
	return err;
}

void stk_heap_destroy(struct stk_heap *heap)
{
	if (!heap)
		return;
	cancel_delayed_work_sync(&heap->sweep);
	stk_opens_destroy(&heap->requests);
	stk_opens_destroy(&heap->blocks);
	kfree(heap);
}
